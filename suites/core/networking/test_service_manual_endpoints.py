from ipaddress import ip_address

import pytest

from ..pods.containers import IDLE
from .backends import DOCS, service, start_together
from .probes import NOTHING, expect, get, holds

PORTS = [{"name": "left", "port": 80}, {"name": "right", "port": 81}]
SERVES = "for port in 8080 8081; do mkdir /tmp/$port; echo $(hostname):$port > /tmp/$port/index.html"
SERVES += f"; httpd -p $port -h /tmp/$port; done; {IDLE}"


def point(namespace, name, backend, port):
    """Makes or changes the slice of the Service's port of this name."""
    labels = {"kubernetes.io/service-name": "manual", "endpointslice.kubernetes.io/managed-by": "kubematrix"}
    body = {
        "addressType": f"IPv{ip_address(backend.address).version}",
        "endpoints": [{"addresses": [backend.address], "conditions": {"ready": True}}],
        "ports": [{"name": name, "port": port}],
    }
    if namespace.find("EndpointSlice", name):
        namespace.patch("EndpointSlice", name, body)
    else:
        namespace.create({"kind": "EndpointSlice", "metadata": {"name": name, "labels": labels}, **body})


def ignores_slices(namespace, address, backend):
    """Once a later Service answers by its Endpoints, kube-proxy has seen the first."""
    control = namespace.create(service("control"))["spec"]["clusterIP"]
    namespace.create("networking/endpoints.yaml", name="control", address=backend.address)
    answers = get(control, 80, f"{backend.name}:8080")
    expect(namespace, "client", "a Service to answer by its Endpoints", answers)
    return holds(namespace, "client", [answers, get(address, 80, NOTHING)], rounds=3, seconds=0) == "held"


@pytest.mark.behaviour(
    "core/service-manual-endpoints",
    gate="EndpointSliceProxying",
    also_gates="EndpointSlice",
    alpha="1.18",
    default="1.19",
    stable="1.22",
    needs=["controllers", "node"],
    follows="node",
    uses=("services", "pod-network", "scheduler", "kubelet-api"),
    docs=f"{DOCS}service/#services-without-selectors",
    seconds=10,
)
def test_service_manual_endpoints(namespace, observed):
    """A Service without a selector MUST forward each port by its own hand-made EndpointSlice, until that is deleted.

    `networking/endpoint-slices-mirroring` shows that hand-made Endpoints become slices.
    """
    address = namespace.create(service("manual", ports=PORTS))["spec"]["clusterIP"]
    pods = namespace.pod("first", SERVES), namespace.pod("second", SERVES), namespace.pod("client")
    first, second, _ = start_together(namespace, *pods)
    point(namespace, "left", first, 8080)
    point(namespace, "right", first, 8081)
    # kube-proxy could still do without slices for a release after they became stable.
    if namespace.serves("discovery.k8s.io/v1beta1/EndpointSlice") and ignores_slices(namespace, address, first):
        return observed.absent("Endpoints carry traffic, and slices don't")

    def expect_answers(what, left, right):
        expect(namespace, "client", what, get(address, 80, left), get(address, 81, right), rounds=3)

    expect_answers("two slices to lead to two ports of one pod", "first:8080", "first:8081")
    point(namespace, "right", second, 8081)
    expect_answers("two slices to lead to two pods", "first:8080", "second:8081")
    namespace.delete("EndpointSlice", "left")
    expect_answers("the deleted slice's port alone to fall silent", NOTHING, "second:8081")
    return observed.present()
