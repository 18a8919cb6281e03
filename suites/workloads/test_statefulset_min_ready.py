import pytest

from kubematrix.testing import dig

from .reported import instant, report, server_time, unscheduled, wait_status


@pytest.mark.behaviour(
    "workloads/statefulset-min-ready",
    gate="StatefulSetMinReadySeconds",
    alpha="1.22",
    default="1.23",
    stable="1.25",
    needs="controllers",
    docs="https://kep.k8s.io/2599",
    seconds=8,
)
def test_statefulset_min_ready(cluster, namespace, observed):
    """A StatefulSet MUST count a pod as available, and make the next, only after minReadySeconds of being ready."""

    def ready_first_pod(name, seconds):
        spec = {"serviceName": name, "replicas": 2, "minReadySeconds": seconds}
        made = namespace.create(unscheduled(namespace, "StatefulSet", name, spec))
        namespace.wait("Pod", f"{name}-0")
        report(cluster, namespace, f"{name}-0", since=(now := server_time(namespace)))
        return made, now

    made, _ = ready_first_pod("hour", 3600)
    if "minReadySeconds" not in made["spec"]:
        namespace.wait("Pod", "hour-1")
        return observed.absent("the field is dropped, and the next pod follows at once")
    wait_status(namespace, "StatefulSet", "hour", readyReplicas=1)

    _, ready = ready_first_pod("brief", 5)
    follower = namespace.wait("Pod", "brief-1")
    assert (instant(follower["metadata"]["creationTimestamp"]) - ready).total_seconds() >= 5
    wait_status(namespace, "StatefulSet", "brief", availableReplicas=1)
    assert not dig(namespace.get("StatefulSet", "hour"), "status.availableReplicas")
    assert not namespace.find("Pod", "hour-1")
    return observed.present()
