import pytest

from .checks import pull
from .kubectl import kubectl, succeeded


@pytest.mark.behaviour("regressions/kubectl-describe-slice-panic", needs=["binaries"], docs=pull(101025))
def test_kubectl_describe_slice_panic(cluster, namespace, observed):
    """`kubectl describe` MUST show an EndpointSlice whose endpoint has a node and no zone."""
    endpoint = {"addresses": ["192.0.2.1"], "nodeName": "somewhere"}
    namespace.create(
        {"kind": "EndpointSlice", "metadata": {"name": "zoneless"}, "addressType": "IPv4", "endpoints": [endpoint]}
    )
    assert "192.0.2.1" in succeeded(kubectl(cluster, namespace, "describe", "endpointslice", "zoneless"))
    observed.present()
