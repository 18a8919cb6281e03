import pytest

from kubematrix.testing import KnownBug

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
    known=KnownBug(
        versions="1.22..1.30",
        symptom="shown as its first port alone",
        reason="kubectl describe leaves out a NetworkPolicy's endPort.",
        link=pull(123316),
        measured="1.22.4, 1.23.5, 1.23.6, 1.24.3, 1.25.3, 1.29.4, 1.30.3",
    ),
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
