import pytest

from ..samples import pod, send


@pytest.mark.behaviour(
    "auth/pod-security-container-engine",
    default="1.31",
    needs="cluster-changes",
    docs="https://kubernetes.io/docs/concepts/security/pod-security-standards/#baseline",
)
def test_pod_security_container_engine(cluster, observed):
    """The level `baseline` MUST admit the SELinux type container_engine_t, and still refuse spc_t."""
    guarded = cluster.new_namespace({"pod-security.kubernetes.io/enforce": "baseline"})
    usual, engine, privileged = (
        send(guarded, pod(securityContext={"seLinuxOptions": {"type": name}}), "a")[1]
        for name in ("container_t", "container_engine_t", "spc_t")
    )
    usual.require()
    if privileged.ok:
        assert send(guarded, pod(hostPID=True), "a")[1].ok
        return observed.absent("there is no Pod Security yet")
    assert privileged.status == 403 and "seLinuxOptions" in privileged.message, privileged
    if engine.status == 403 and "seLinuxOptions" in engine.message:
        return observed.absent("both are refused")
    engine.require()
    return observed.present()
