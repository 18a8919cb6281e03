"""A suite for pytest-kind. Its tests build on each other, as a cluster for the whole session lets them."""

import subprocess
from urllib.request import ProxyHandler, build_opener

import pytest
from pykube import Pod

from kubematrix.binaries.images import WORKLOAD_IMAGE

SERVE = "echo hello > /tmp/index.html; httpd -f -p 8080 -h /tmp"


@pytest.fixture(scope="session")
def shop(kind_cluster):
    kind_cluster.kubectl("create", "namespace", "shop")
    kind_cluster.cluster.in_namespace("shop").wait("ServiceAccount", "default")
    kind_cluster.kubectl(
        "run", "web", "-nshop", "--restart=Never", f"--image={WORKLOAD_IMAGE}", "--", "sh", "-c", SERVE
    )
    return kind_cluster


def test_port_forward_waits_for_the_pod(shop):
    with shop.port_forward("pod/web", 8080, "-n", "shop") as port:
        assert build_opener(ProxyHandler({})).open(f"http://localhost:{port}", timeout=60).read() == b"hello\n"
    with pytest.raises(AssertionError, match="unknown flag"), shop.port_forward("pod/web", 8080, "--nonsense"):
        pass


def test_pykube_and_kubectl_see_the_same_cluster(shop):
    assert [pod.obj["status"]["phase"] for pod in Pod.objects(shop.api, namespace="shop")] == ["Running"]
    assert "Running" in shop.kubectl("get", "pods", "--namespace=kube-system")
    assert shop.api.version == ("1", str(shop.cluster.version.minor))
    assert shop.kubectl("config", "current-context") == f"kind-{shop.name}\n"
    with pytest.raises(subprocess.CalledProcessError):
        shop.kubectl("create", "namespace", "shop")
