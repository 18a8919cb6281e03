import pytest

from kubematrix.testing import ObjectsWith

from ..samples import pod, send


@pytest.mark.behaviour(
    "auth/pod-security-admission",
    gate="PodSecurity",
    alpha="1.22",
    default="1.23",
    stable="1.25",
    needs="cluster-changes",
    breaking=True,
    affects=ObjectsWith(
        'metadata.labels."pod-security.kubernetes.io/enforce"', "baseline|restricted", kind="Namespace"
    ),
    harm="differs",
    remedy="Try the label with a server-side dry run first: it now binds.",
    docs="https://kep.k8s.io/2579",
)
def test_pod_security_admission(cluster, observed):
    """A namespace that enforces `baseline` MUST refuse a pod on the host's processes, and take a plain one."""
    guarded, free = (
        cluster.new_namespace({"pod-security.kubernetes.io/enforce": level}) for level in ("baseline", "privileged")
    )
    send(free, pod(hostPID=True), "a")[1].require()
    send(guarded, pod(), "a")[1].require()
    if (reply := send(guarded, pod(hostPID=True), "a")[1]).ok:
        return observed.absent("the label does nothing")
    assert reply.status == 403 and "violates PodSecurity" in reply.message, reply
    observed.affected(cluster.get("Namespace", guarded.name), control=cluster.get("Namespace", free.name))
    return observed.present()
