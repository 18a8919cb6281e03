import pytest

from kubematrix.testing import dig

from .probes import NOTHING, connect, expect

OTHER_PORT = 447


@pytest.mark.behaviour(
    "core/kubernetes-service",
    needs=["node"],
    uses=("services", "scheduler", "kubelet-api"),
    docs="https://kubernetes.io/docs/tasks/run-application/access-api-from-pod/",
    seconds=7,
)
def test_kubernetes_service(cluster, namespace, observed):
    """The Service default/kubernetes MUST be listed with HTTPS on 443, and take a pod's connection there alone."""
    named = cluster.list("v1/Service", fields={"metadata.name": "kubernetes"})
    spec = next((one["spec"] for one in named if one["metadata"]["namespace"] == "default"), None)
    assert spec, "the Services of all namespaces must include default/kubernetes, but don't"
    ports = [(port.get("name"), port["protocol"], port["port"]) for port in dig(spec, "ports", [])]
    assert ("https", "TCP", 443) in ports, f"default/kubernetes must have the port https on 443, but has {ports}"

    namespace.start(namespace.pod("client"))
    probes = connect(spec["clusterIP"], 443, "connected"), connect(spec["clusterIP"], OTHER_PORT, NOTHING)
    expect(namespace, "client", "the API server's Service to take connections, on its port alone", *probes)
    return observed.present()
