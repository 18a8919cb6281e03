import pytest

from .traffic import connect, wait_for_answer

PORTS = [
    {"name": "http", "port": 80, "targetPort": 8080},
    {"name": "datagrams", "port": 53, "targetPort": 5353, "protocol": "UDP"},
]


@pytest.mark.behaviour(
    "networking/service-l4",
    needs=["controllers", "node"],
    docs="https://kubernetes.io/docs/reference/networking/virtual-ips/",
    seconds=7,
)
def test_service_l4(namespace, observed):
    """A ClusterIP MUST forward TCP and UDP from a pod to its backends, and refuse TCP while it has none.

    busybox has no UDP server. The witness for UDP is the backend's own count of datagrams for a closed port.
    """

    def datagrams():
        lines = namespace.exec("web", ["cat", "/proc/net/snmp"]).stdout.splitlines()
        names, values = (line.split() for line in lines if line.startswith("Udp:"))
        return int(values[names.index("NoPorts")])

    def send_datagram():
        namespace.exec("client", ["timeout", "1", "nslookup", "probe.example.", address])
        return datagrams()

    service = {"kind": "Service", "metadata": {"name": "web"}, "spec": {"selector": {"app": "web"}, "ports": PORTS}}
    address = namespace.create(service)["spec"]["clusterIP"]
    namespace.create(namespace.web_pod("web"))
    namespace.start(namespace.pod("client"))
    namespace.wait_ready("web")
    namespace.until("a refusal, with no backend", lambda: connect(namespace, address), lambda seen: seen == "refused")
    before = datagrams()
    assert send_datagram() == before, "a datagram reached a pod that the Service doesn't select"

    namespace.patch("Pod", "web", {"metadata": {"labels": {"app": "web"}}})
    wait_for_answer(namespace, address)
    namespace.until("a datagram to reach the backend", send_datagram, lambda count: count > before)
    return observed.present()
