import pytest

from .checks import pull
from .kubectl import kubectl, succeeded


@pytest.mark.behaviour(
    "regressions/kubectl-describe-port-range",
    gate="NetworkPolicyEndPort",
    alpha="1.21",
    default="1.22",
    stable="1.25",
    needs=["binaries"],
    docs=pull(123316),
)
def test_kubectl_describe_port_range(cluster, namespace, observed):
    """`kubectl describe` MUST show both ends of a NetworkPolicy's port range."""
    spec = {"podSelector": {}, "ingress": [{"ports": [{"port": 31000, "endPort": 31999}]}]}
    reply = namespace.try_create({"kind": "NetworkPolicy", "metadata": {"name": "range"}, "spec": spec})
    if reply.dropped("spec.ingress[0].ports[0].endPort"):
        return observed.absent("endPort was dropped")
    reply.require()
    text = succeeded(kubectl(cluster, namespace, "describe", "networkpolicy", "range"))
    assert "31000/TCP" not in text, "the range is shown as its first port alone"
    assert "31000-31999/TCP" in text
    return observed.present()
