import pytest

from .backends import FORWARDED, node_address, service, start_together
from .probes import expect, spread


@pytest.mark.behaviour(
    "core/session-affinity",
    needs=["controllers", "node"],
    uses=FORWARDED,
    docs="https://kubernetes.io/docs/reference/networking/virtual-ips/#session-affinity",
    seconds=10,
)
def test_session_affinity(cluster, namespace, observed):
    """With the affinity ClientIP, a pod's requests MUST all reach one backend, by the ClusterIP and by a node port.

    Switched off, as many requests must reach several of the three backends, and switched on again, one.
    """
    backends = (namespace.web_pod(f"web-{number}", labels={"app": "web"}) for number in range(3))
    *_, client = start_together(namespace, *backends, namespace.pod("client"))
    spec = namespace.create(service("web", "web", type="NodePort", sessionAffinity="ClientIP"))["spec"]
    node = node_address(cluster.get("Node", client.node), spec["clusterIP"])
    places = (spec["clusterIP"], 80), (node, spec["ports"][0]["nodePort"])

    def expect_backends(wanted, when):
        probes = (spread(*place, wanted) for place in places)
        expect(namespace, "client", f"requests to reach {wanted} of the backends, {when}", *probes)

    expect_backends("one", "with the affinity")
    namespace.patch("Service", "web", {"spec": {"sessionAffinity": "None", "sessionAffinityConfig": None}})
    expect_backends("several", "once the affinity is off")
    namespace.patch("Service", "web", {"spec": {"sessionAffinity": "ClientIP"}})
    expect_backends("one", "once the affinity is on again")
    return observed.present()
