import pytest

from kubematrix.testing import Flags

from .dockershim import FLAGS, accepted_flags


@pytest.mark.behaviour(
    "node/dockershim-removed",
    default="1.24",
    needs=["binaries"],
    docs=["https://kubernetes.io/blog/2022/02/17/dockershim-faq/", "https://kep.k8s.io/2221"],
    breaking=True,
    affects=Flags("kubelet", ("docker-endpoint", "network-plugin")),
    remedy="Move the nodes to containerd, CRI-O or cri-dockerd, and drop these flags.",
    apart=True,
    seconds=2,
)
def test_dockershim_removed(cluster, observed):
    """The kubelet MUST refuse dockershim's flags, --docker-endpoint and --network-plugin, and list them no more.

    Images that Docker built are not affected.
    """
    usage = cluster.run("kubelet", "--help").stdout
    assert "--container-runtime-endpoint" in usage
    listed = [flag for flag in FLAGS if f"{flag} string" in usage]
    assert accepted_flags(cluster) == listed
    if listed == list(FLAGS):
        return observed.absent("both are listed and accepted")
    assert not listed
    observed.affected(
        *(["kubelet", f"{flag}=x"] for flag in FLAGS), control=["kubelet", "--container-runtime-endpoint=x"]
    )
    return observed.present()
