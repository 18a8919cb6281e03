import pytest

from .proxying import observe_source_of_backends


@pytest.mark.behaviour(
    "networking/endpoint-slices-proxying-windows",
    gate="WindowsEndpointSliceProxying",
    alpha="1.19",
    default="1.21",
    stable="1.22",
    needs=["node", "windows"],
    follows="node",
    docs=["https://kubernetes.io/docs/concepts/services-networking/windows-networking/", "https://kep.k8s.io/752"],
    breaking=True,
    remedy="Write EndpointSlices for Services without a selector, or let their Endpoints be mirrored.",
    seconds=5,
    unverified="It has never run, for lack of a Windows node.",
)
def test_endpoint_slices_proxying_windows(namespace, observed):
    """kube-proxy on Windows MUST route by EndpointSlices, and no longer by Endpoints that are not mirrored.

    Some vendors list it under 1.20. Upstream turned it on in 1.21.
    """

    def connect(address):
        output = namespace.exec("client", ["/agnhost", "connect", "--timeout=3s", f"{address}:80"])
        if output.ok:
            return "answered"
        # Windows has no rule that rejects a connection to a Service without backends.
        return "refused" if output.stderr.startswith(("REFUSED", "TIMEOUT")) else output.stderr

    namespace.create("networking/windows-client.yaml")
    namespace.wait_ready("client", seconds=600)  # a Windows image is slow to pull
    observe_source_of_backends(namespace, observed, connect)
