import pytest

from kubematrix.testing import dig

from ...workloads.reported import UNSCHEDULED
from .pods import DOCS, controller, template, wait_status

KINDS = {
    "ReplicaSet": {"replicas": 1},
    "ReplicationController": {"replicas": 1},
    "Job": {"manualSelector": True},
}


def owners(pod):
    return [(owner["uid"], owner.get("controller")) for owner in dig(pod, "metadata.ownerReferences", [])]


def check_ownership(namespace, kind, app):
    pods = template(namespace, app, restartPolicy="Never" if kind == "Job" else "Always", **UNSCHEDULED)
    ours = [(namespace.create(controller(kind, pods, **KINDS[kind]))["metadata"]["uid"], True)]

    def matching():
        return {pod["metadata"]["name"]: owners(pod) for pod in namespace.list("Pod", labels={"app": app})}

    what = f"the {kind} to adopt the pod {app}, and make no other"
    namespace.until(what, matching, lambda seen: seen == {app: ours}, seconds=45)
    namespace.patch("Pod", app, {"metadata": {"labels": {"app": "released"}}})
    released = namespace.wait("Pod", app, lambda pod: not owners(pod), f"to be released by the {kind}", seconds=45)
    assert not dig(released, "metadata.deletionTimestamp"), f"the {kind} deleted the pod that it had to release"
    what = f"the {kind} to replace the pod that it released"
    namespace.until(what, matching, lambda seen: list(seen.values()) == [ours], seconds=45)


@pytest.mark.behaviour(
    "core/adopt-and-release",
    needs=["controllers"],
    uses=("workload-controllers",),
    docs=f"{DOCS}replicaset/#non-template-pod-acquisitions",
    seconds=3,
)
def test_adopt_and_release(namespace, observed):
    """A ReplicaSet, a ReplicationController and a Job MUST each own the pods that match their selector, and no others.

    Each adopts a matching pod that has no owner, lets go of it when its labels change, and replaces it.
    """
    for app in ("stranger", *map(str.lower, KINDS)):
        namespace.create(namespace.pod(app, labels={"app": app, "version": "1"}, **UNSCHEDULED))
    # The controllers share one cache of pods. Once a later pod is counted, none can overlook these and make its own.
    namespace.create(controller("ReplicaSet", template(namespace, "later", **UNSCHEDULED), replicas=1))
    wait_status(namespace, "ReplicaSet", "later", replicas=1)

    for kind in KINDS:
        check_ownership(namespace, kind, kind.lower())
    claimed = owners(namespace.get("Pod", "stranger"))
    assert not claimed, f"a pod that matches no selector must have no owner, but has {claimed}"
    return observed.present()
