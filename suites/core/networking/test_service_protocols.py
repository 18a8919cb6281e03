import pytest

from .backends import FORWARDED, counting_pod, service, start_together, udp_port
from .probes import NOTHING, expect, get, send


@pytest.mark.behaviour(
    "core/service-protocols",
    needs=["controllers", "node"],
    uses=FORWARDED,
    docs="https://kubernetes.io/docs/reference/networking/service-protocols/",
    seconds=14,
)
def test_service_protocols(namespace, observed):
    """A Service with one port number for TCP and UDP MUST forward both, and only the other once either is removed.

    The witness for UDP is the receiving socket's own count.
    """
    web, _ = start_together(namespace, counting_pod(namespace, "web", labels={"app": "web"}), namespace.pod("client"))
    ports = {
        "TCP": {"name": "tcp", "protocol": "TCP", "port": 80, "targetPort": 8080},
        "UDP": {"name": "udp", "protocol": "UDP", "port": 80, "targetPort": udp_port(namespace, "web")},
    }
    address = namespace.create(service("web", "web", ports=list(ports.values())))["spec"]["clusterIP"]
    for kept in (["TCP", "UDP"], ["TCP"], ["TCP", "UDP"], ["UDP"]):
        namespace.patch("Service", "web", {"spec": {"ports": [ports[protocol] for protocol in kept]}})
        expect(
            namespace,
            "client",
            f"the Service to forward {' and '.join(kept)}, and nothing else",
            get(address, 80, "web" if "TCP" in kept else NOTHING),
            send(address, 80, "web" if "UDP" in kept else NOTHING, among=[web]),
        )
    return observed.present()
