import pytest

from ..samples import pod, send


@pytest.mark.behaviour(
    "auth/pod-security-user-namespaces",
    default="1.35",
    needs="cluster-changes",
    breaking=True,
    remedy="To keep uid 0 out, pin the namespace's enforce-version to v1.34, or add a policy.",
    docs="https://kep.k8s.io/127",
)
def test_pod_security_user_namespaces(cluster, observed):
    """The level `restricted` MUST admit uid 0 in a user namespace, and only there."""
    guarded = cluster.new_namespace({"pod-security.kubernetes.io/enforce": "restricted"})
    root = {"runAsUser": 0, "runAsNonRoot": False}
    on_host = send(guarded, pod(securityContext=root), "a")[1]
    if on_host.ok:
        assert send(guarded, pod(hostPID=True), "a")[1].ok
        return observed.absent("there is no Pod Security yet")
    assert "runAsNonRoot" in on_host.message, on_host
    reply = send(guarded, pod(securityContext=root, hostUsers=False), "a")[1]
    if reply.status == 403 and "runAsNonRoot" in reply.message:
        return observed.absent("both are refused")
    assert reply.require()["spec"]["hostUsers"] is False
    return observed.present()
