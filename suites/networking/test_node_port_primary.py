import pytest

from kubematrix.parts.kube_proxy import SECOND_ADDRESS, own_proxy
from kubematrix.parts.own_components import Exited

from .forwarding import OWN_PROXY, node_port_answers, refuses


@pytest.mark.behaviour(
    "networking/node-port-primary",
    default="1.31",
    docs=[
        "https://kubernetes.io/docs/concepts/services-networking/service/#service-nodeport-custom-listen-address",
        "https://kep.k8s.io/3866",
    ],
    seconds=8,
    **OWN_PROXY,
)
def test_node_port_primary(cluster, namespace, observed):
    """With nodePortAddresses [primary], a node port MUST answer on the Node's InternalIP, and on no other address."""

    def answers(config):
        with own_proxy(cluster, config) as proxy:
            return node_port_answers(namespace, proxy, second=SECOND_ADDRESS, localhost="127.0.0.1")

    try:
        narrowed = answers({"nodePortAddresses": ["primary"]})
    except Exited as exited:
        assert refuses(exited, "primary"), exited
        return observed.absent("kube-proxy refuses primary, which is no CIDR")
    assert narrowed == {"second": "refused", "localhost": "refused"}
    assert answers({})["second"] == "first", "the second address doesn't answer without the setting either"
    return observed.present()
