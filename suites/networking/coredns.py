"""Runs CoreDNS in a pod, with a Corefile of the test's own."""

import re

import pytest

from kubematrix.parts import coredns

from ..components.kubeadm import listed_images

NOTES = "https://coredns.io/2020/06/15/coredns-1.7.0-release/"


def image_under_test(cluster, observed, folder):
    """The cluster's own CoreDNS. Where it has none in a pod, ours stands in for the one that its kubeadm installs."""
    if image := coredns.clusters_own_image(cluster):
        observed.note(f"this is the cluster's own CoreDNS, {image}")
        return image
    pinned = listed_images(cluster, folder)["coredns"]
    if [int(number) for number in re.findall(r"\d+", pinned.rpartition(":")[2])] < [1, 7]:
        pytest.skip(f"needs a CoreDNS before 1.7.0: this release installs {pinned}. Use --k8s-backend kind.")
    image = coredns.load_image(cluster)
    observed.note(f"{image} stands in for {pinned}, which this release's kubeadm installs")
    return image


def create_coredns(namespace, name, image, plugins):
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
    namespace.create(namespace.pod(name, container=container, volumes=[{"name": "conf", "configMap": {"name": name}}]))
