import pytest

from kubematrix.testing import dig

from .coredns import NOTES, create_coredns, image_under_test

# Nothing listens at the endpoint. CoreDNS starts all the same, after a few seconds.
PLUGIN = "kubernetes cluster.local {{\nendpoint http://127.0.0.1:1\n{option}\n}}"


@pytest.mark.behaviour(
    "networking/coredns-upstream-removed",
    default="1.19",
    needs=["node"],
    follows="control-plane",
    docs=NOTES,
    breaking=True,
    seconds=12,
)
def test_coredns_upstream_removed(cluster, namespace, observed, tmp_path):
    """CoreDNS MUST refuse to start with the option `upstream` in its kubernetes block.

    The change is CoreDNS 1.7.0's, and the timeline is kubeadm's, which installs that from 1.19. The test runs the
    image of the cluster's own CoreDNS. Without one, conda-forge's CoreDNS stands in, but only for releases whose
    kubeadm installs 1.7.0 or later. Some vendors rewrite the Corefile in an upgrade, which CoreDNS itself doesn't.
    """

    def ended(name):
        return dig(namespace.get("Pod", name), "status.containerStatuses[0].state.terminated")

    def starts(name):
        namespace.wait("Pod", name, lambda pod: dig(pod, "status.phase") != "Pending", "to be started")
        namespace.until(f"{name} to serve or to end", lambda: ended(name) or "CoreDNS-" in namespace.logs(name))
        return not ended(name)

    image = image_under_test(cluster, observed, tmp_path)
    create_coredns(namespace, "with", image, PLUGIN.format(option="upstream"))
    create_coredns(namespace, "without", image, PLUGIN.format(option=""))
    assert starts("without"), namespace.logs("without")
    if starts("with"):
        return observed.absent("it starts, and ignores the option")

    assert ended("with")["exitCode"] == 1
    assert "unknown property 'upstream'" in namespace.logs("with")
    return observed.present()
