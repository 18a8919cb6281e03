"""A CoreDNS image, for a test that runs CoreDNS with a Corefile of its own."""

from pathlib import Path

from kubematrix import process
from kubematrix.binaries import cache, images, tools
from kubematrix.binaries.tools import COREDNS_VERSION
from kubematrix.testing import Cluster, Object

__all__ = ["COREDNS_VERSION", "clusters_own_image", "clusters_own_pods", "load_image"]


def clusters_own_pods(cluster: Cluster) -> list[Object]:
    return cluster.in_namespace("kube-system").list("Pod", labels={"k8s-app": "kube-dns"})


def clusters_own_image(cluster: Cluster) -> str | None:
    """The image of the CoreDNS pods that serve the cluster, if it has such pods."""
    containers = [container for pod in clusters_own_pods(cluster) for container in pod["spec"]["containers"]]
    return next((container["image"] for container in containers if container["name"] == "coredns"), None)


def load_image(cluster: Cluster) -> str:
    """Puts conda-forge's CoreDNS on the nodes, and returns the image's name. Its tag is the CoreDNS version."""
    program = tools.coredns()
    banner = process.run([program, "-version"], seconds=60, check=True).stdout
    version = banner.split()[0].removeprefix("CoreDNS-")
    image = f"localhost/kubematrix/coredns:{version}"

    def fill(folder: Path) -> None:
        layer = images.layer({"coredns": program.read_bytes()})
        images.write_archive(folder / "image.tar", [image], [layer], {"Entrypoint": ["/coredns"]})

    cluster.load_image(cache.entry(f"coredns-image-{version}", fill) / "image.tar")
    return image
