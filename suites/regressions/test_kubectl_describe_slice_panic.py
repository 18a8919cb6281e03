import pytest

from kubematrix.testing import KnownBug

from .checks import pull
from .kubectl import kubectl, succeeded


@pytest.mark.behaviour(
    "regressions/kubectl-describe-slice-panic",
    needs=["binaries"],
    docs=pull(101025),
    known=KnownBug(
        versions="1.21.0",
        symptom="kubectl crashed with panic.*nil pointer",
        reason="kubectl describe panics on an endpoint with a node and no zone.",
        link=pull(101025),
        measured="1.21.0",
    ),
)
def test_kubectl_describe_slice_panic(cluster, namespace, observed):
    """`kubectl describe` MUST show an EndpointSlice whose endpoint has a node and no zone."""
    endpoint = {"addresses": ["192.0.2.1"], "nodeName": "somewhere"}
    namespace.create(
        {"kind": "EndpointSlice", "metadata": {"name": "zoneless"}, "addressType": "IPv4", "endpoints": [endpoint]}
    )
    assert "192.0.2.1" in succeeded(kubectl(cluster, namespace, "describe", "endpointslice", "zoneless"))
    observed.present()
