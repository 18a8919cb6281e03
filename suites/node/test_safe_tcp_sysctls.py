import pytest

from kubematrix.testing import dig

from ..tables import NEVER_SEEN

SYSCTLS = {"net.ipv4.tcp_slow_start_after_idle": "0", "net.ipv4.tcp_notsent_lowat": "24576"}


@pytest.mark.behaviour(
    "node/safe-tcp-sysctls",
    default="1.37",
    needs="node",
    follows="node",
    docs="https://kubernetes.io/docs/tasks/administer-cluster/sysctl-cluster/",
    unverified=NEVER_SEEN,
    seconds=4,
)
def test_safe_tcp_sysctls(cluster, observed):
    """A pod MUST be able to set net.ipv4.tcp_slow_start_after_idle and net.ipv4.tcp_notsent_lowat."""
    # The Pod Security Standards have a list of their own.
    namespace = cluster.new_namespace({"pod-security.kubernetes.io/enforce": "privileged"})

    def read_back(name, sysctls):
        context = {"sysctls": [{"name": key, "value": value} for key, value in sysctls.items()]}
        script = f"sysctl -n {' '.join(sysctls)}"
        namespace.create(namespace.pod(name, script, securityContext=context, restartPolicy="Never"))
        if dig(namespace.wait_ended(name), "status.reason") == "SysctlForbidden":
            return None
        return namespace.output_of(name).split()

    assert read_back("control", {"net.ipv4.ip_local_port_range": "20123 50123"}) == ["20123", "50123"]
    if (values := read_back("tuned", SYSCTLS)) is None:
        return observed.absent("the kubelet rejects the pod with SysctlForbidden")
    assert values == list(SYSCTLS.values())
    return observed.present()
