import pytest

from kubematrix.parts.coredns import clusters_own_image, load_image

from .coredns import create_coredns
from .traffic import connect, refusals_on, wait_for_answer

ANSWER = "203.0.113.77"
"""Only ever the content of a DNS reply."""
UDP = {"selector": {"app": "dns"}, "ports": [{"port": 53, "targetPort": 1053, "protocol": "UDP"}]}


@pytest.mark.behaviour(
    "networking/service-l4",
    needs=["controllers", "node"],
    docs="https://kubernetes.io/docs/reference/networking/virtual-ips/",
    seconds=9,
)
def test_service_l4(cluster, namespace, observed):
    """A ClusterIP MUST carry TCP and UDP from a pod to its backends and back, and refuse TCP while it has none.

    busybox has no UDP server, so that backend is a CoreDNS with one made-up name.
    """
    tcp = namespace.create("service.yaml", name="web")["spec"]["clusterIP"]
    udp = namespace.create({"kind": "Service", "metadata": {"name": "dns"}, "spec": UDP})["spec"]["clusterIP"]
    namespace.create(namespace.web_pod("web"))
    namespace.start(namespace.pod("client"))
    namespace.wait_ready("web")
    refusals = refusals_on(cluster)
    namespace.until("a refusal", lambda: connect(namespace, tcp, refusals), lambda seen: seen == "refused")
    namespace.patch("Pod", "web", {"metadata": {"labels": {"app": "web"}}})
    wait_for_answer(namespace, tcp)

    def answers(server):
        return ANSWER in namespace.exec("client", ["timeout", "2", "nslookup", "probe.example.", server]).stdout

    image = clusters_own_image(cluster) or load_image(cluster)
    create_coredns(namespace, "dns", image, f"hosts {{\n{ANSWER} probe.example\n}}")
    backend = namespace.wait_ready("dns")["status"]["podIP"]
    namespace.until("the UDP backend to serve", lambda: answers(f"{backend}:1053"), judged=False)
    assert not answers(udp), "a datagram reached a pod that the Service doesn't select"
    namespace.patch("Pod", "dns", {"metadata": {"labels": {"app": "dns"}}})
    namespace.until("an answer over UDP", lambda: answers(udp))
    return observed.present()
