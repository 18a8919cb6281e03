"""Runs CoreDNS in a pod, with a Corefile of the test's own."""

import re

from kubematrix.parts.coredns import COREDNS_VERSION, clusters_own_image, clusters_own_pods, load_image
from kubematrix.testing import has_condition

from ..components.kubeadm import listed_images

NOTES = "https://coredns.io/2020/06/15/coredns-1.7.0-release/"


def version_in(image):
    return [int(number) for number in re.findall(r"\d+", image.partition("@")[0].rpartition(":")[2])[:3]]


def metrics_of(namespace, pod):
    return namespace.fetch("client", f"http://{pod['status']['podIP']}:9153/metrics").stdout


def releases_own_pods(cluster, namespace):
    """The cluster's ready CoreDNS pods, unless they hold our CoreDNS under another's name, as a built kind image's do.

    It asks from the pod "client".
    """
    if not (image := clusters_own_image(cluster)):
        return []

    def ready_pods():
        return [pod for pod in clusters_own_pods(cluster) if has_condition(pod, "Ready")]

    pods = namespace.until("a ready pod of the cluster's CoreDNS", ready_pods, judged=False)
    if cluster.disposable:
        metrics = namespace.until("CoreDNS's metrics", lambda: metrics_of(namespace, pods[0]), judged=False)
        running = version_in(re.search(r'coredns_build_info{.*\bversion="([^"]+)"', metrics)[1])
        if running == version_in(COREDNS_VERSION) != version_in(image):
            return []
    return pods


def stand_in_for_kubeadms(cluster, observed, folder):
    """Our image, if the release's kubeadm installs a CoreDNS as new. Otherwise the side is absent, and this is None."""
    pinned = listed_images(cluster, folder)["coredns"]
    cluster.stand_in("CoreDNS: only its tag in kubeadm's list is the release's")
    if version_in(pinned) < [1, 7]:
        return observed.absent(f"kubeadm installs {pinned}")
    image = load_image(cluster)
    observed.note(f"{image} stands in for {pinned}, which this release's kubeadm installs")
    return image


def create_coredns(namespace, name, image, plugins, **options):
    """It listens on port 1053."""
    namespace.create("configmap.yaml", name=name, data={"Corefile": f".:1053 {{\n{plugins}\n}}\n"})
    container = {
        "image": image,
        "command": None,
        "args": ["-conf", "/conf/Corefile"],
        "volumeMounts": [{"name": "conf", "mountPath": "/conf"}],
        # Newer images carry this capability on the executable, which can't be started without it.
        "securityContext": {"capabilities": {"add": ["NET_BIND_SERVICE"]}},
    }
    namespace.create(
        namespace.pod(name, container=container, volumes=[{"name": "conf", "configMap": {"name": name}}], **options)
    )
