import pytest

from .kubeadm import DOCS, PROGRAMS_ONLY, init_defaults


@pytest.mark.behaviour(
    "components/kubeadm-containerd-default",
    default="1.24",
    docs=f"{DOCS}kubeadm-config/",
    breaking=True,
    remedy="Name the socket in nodeRegistration.criSocket, and in each Node's cri-socket annotation.",
    seconds=1,
    **PROGRAMS_ONLY,
)
def test_kubeadm_containerd_default(cluster, observed):
    """kubeadm's default runtime socket MUST be containerd's, with the scheme unix://."""
    socket = init_defaults(cluster)["InitConfiguration"]["nodeRegistration"]["criSocket"]
    if socket == "/var/run/dockershim.sock":
        return observed.absent("it is dockershim's")
    assert socket == "unix:///var/run/containerd/containerd.sock"
    return observed.present()
