import pytest

from kubematrix.testing import dig, has_condition

from ...workloads.reported import UNSCHEDULED
from ..verbs import take_the_verbs
from .containers import require_no_default_resources, watch_pod

AMOUNTS = {"cpu": "120m", "memory": "48Mi"}
CLASSES = {
    "BestEffort": {},
    "Burstable": {"requests": AMOUNTS | {"cpu": "60m"}, "limits": AMOUNTS},
    "Guaranteed": {"requests": AMOUNTS, "limits": AMOUNTS},
}
GRACE = 23
LIFE = ["bound", "running", "marked for deletion", "gone"]


def stage(change, pod):
    if change == "DELETED":
        return "gone"
    if dig(pod, "metadata.deletionTimestamp"):
        return "marked for deletion"
    if dig(pod, "status.phase") == "Running" and has_condition(pod, "Ready"):
        return "running"
    return "bound" if dig(pod, "spec.nodeName") and has_condition(pod, "PodScheduled") else None


@pytest.mark.behaviour(
    "core/pod-lifecycle",
    needs=["controllers", "node"],
    uses=("scheduler", "watches"),
    docs="https://kubernetes.io/docs/concepts/workloads/pods/pod-lifecycle/",
    seconds=6,
)
def test_pod_lifecycle(cluster, namespace, observed):
    """Pods MUST take the verbs, and a watch MUST see one bound, running on its node, marked for deletion and gone.

    Its resources decide its QoS class. A running pod takes a new label, but no new command.
    """

    def sized(kind):
        return namespace.pod("watched", container={"resources": CLASSES[kind]})

    def expect_class(pod, kind):
        seen = dig(pod, "status.qosClass")
        assert seen == kind, f"a pod with the resources {CLASSES[kind]} should be {kind}, but is {seen}"

    def judge_running(pod):
        node = cluster.get("Node", pod["spec"]["nodeName"])
        addresses, seen = [entry["address"] for entry in node["status"]["addresses"]], dig(pod, "status.hostIP")
        assert seen in addresses, f"the pod's hostIP should be among its node's addresses {addresses}, but is {seen}"
        assert dig(pod, "status.podIP"), f"a running pod should have an address, but its status is {pod['status']}"
        expect_class(pod, "Guaranteed")
        changed = {"spec": {"containers": [{"name": "main", "command": ["true"]}]}}
        reply = namespace.try_patch("Pod", "watched", changed, style="strategic")
        assert reply.refused("spec", "may not change"), f"a pod's new command should be refused, but got {reply}"

    for kind in CLASSES:
        trial = namespace.try_create(sized(kind), dry_run=True).require()
        require_no_default_resources(trial)
        expect_class(trial, kind)

    life = []
    for change, pod in watch_pod(namespace, namespace.create(sized("Guaranteed")), "to run, and then to go", 90):
        if (now := stage(change, pod)) in (None, *life):
            continue
        life.append(now)
        assert life == LIFE[: len(life)], f"a watch should see the pod {LIFE} in turn, but saw it {life}"
        if now == "running":
            judge_running(pod)
            namespace.patch("Pod", "watched", {"metadata": {"labels": {"state": "seen"}}})
            namespace.delete("Pod", "watched", grace_seconds=GRACE)
        elif now == "marked for deletion":
            seen = dig(pod, "metadata.deletionGracePeriodSeconds"), dig(pod, "metadata.labels.state")
            assert seen == (GRACE, "seen"), f"the pod should show {GRACE} s of grace and its label, but shows {seen}"
        elif now == "gone":
            break
    assert not namespace.find("Pod", "watched"), "the pod should be gone, as the watch said, but it can still be read"

    unbound = namespace.pod("unbound", **UNSCHEDULED)
    if namespace.try_create(unbound, dry_run=True).dropped("spec.securityContext.seccompProfile"):  # before 1.19
        del unbound["spec"]["securityContext"]["seccompProfile"]
    del unbound["metadata"]
    take_the_verbs(
        cluster,
        namespace,
        unbound,
        change={"spec": {"activeDeadlineSeconds": 4217}},
        statuses=({"message": "replaced by a test"}, {"reason": "PatchedByATest"}),
    )
    return observed.present()
