from collections import Counter

import pytest

from kubematrix.testing import dig

from .workloads import idle

KINDS = {kind.lower(): kind for kind in ("Deployment", "ReplicaSet", "ReplicationController", "StatefulSet")}
"""By their objects' names."""
SECONDS = 60


@pytest.mark.behaviour(
    "core/scale-subresource",
    needs="controllers",
    uses="workload-controllers",
    docs="https://kubernetes.io/docs/tasks/run-application/horizontal-pod-autoscale/",
    seconds=3,
)
def test_scale_subresource(namespace, observed):
    """A workload's /scale MUST show its replicas and selector, and a write to it MUST change the number of pods.

    That holds for a Deployment, a ReplicaSet, a ReplicationController and a StatefulSet.
    """
    specs = {name: namespace.create(idle(namespace, kind, name, replicas=1))["spec"] for name, kind in KINDS.items()}

    def replace(name, replicas):
        metadata = {"name": name, "namespace": namespace.name}
        scale = {"apiVersion": "autoscaling/v1", "kind": "Scale", "metadata": metadata}
        path = namespace.path(KINDS[name], name, "scale")
        return namespace.api.request("PUT", path, scale | {"spec": {"replicas": replicas}})

    def patch(name, replicas):
        return namespace.try_patch(KINDS[name], name, {"spec": {"replicas": replicas}}, subresource="scale")

    def write(how, name, replicas):
        """A controller's write of the status may come between the server's own read and write."""
        what = f"a write to the {name}'s /scale to meet no conflict"
        return namespace.until(what, lambda: how(name, replicas), lambda reply: reply.status != 409, seconds=SECONDS)

    def pods():
        staying = (pod for pod in namespace.list("Pod") if not dig(pod, "metadata.deletionTimestamp"))
        return dict(Counter(dig(pod, "metadata.labels.owner") for pod in staying))

    def check(replicas):
        for name, kind in KINDS.items():
            found, wanted = namespace.get(kind, name)["spec"], specs[name] | {"replicas": replicas}
            assert found == wanted, f"the {kind} should have {replicas} replicas and no other change, but has {found}"
        for name, kind in KINDS.items():
            wanted = {"spec": {"replicas": replicas}, "status": {"replicas": replicas, "selector": f"owner={name}"}}
            namespace.until(
                f"the {kind}'s /scale to show {wanted}",
                lambda name=name, kind=kind: namespace.get(kind, name, subresource="scale"),
                lambda scale, wanted=wanted: {key: scale.get(key) for key in wanted} == wanted,
                seconds=SECONDS,
            )
        counts = dict.fromkeys(KINDS, replicas)
        namespace.until(f"{replicas} pods of each", pods, lambda found: found == counts, seconds=SECONDS)

    check(1)
    for how, replicas in ((replace, 3), (patch, 2)):
        for name in KINDS:
            reply = write(how, name, replicas)
            assert dig(reply.body, "spec.replicas") == replicas, f"/scale should take {replicas}: {reply} {reply.body}"
            reply = write(how, name, -1)
            assert reply.refused("spec.replicas"), f"/scale should refuse a negative count, but: {reply}"
        check(replicas)
    return observed.present()
