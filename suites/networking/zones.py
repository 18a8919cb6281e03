"""A Service with one backend in the client's zone and one in another, on a cluster that may have a single node."""

from contextlib import contextmanager

from kubematrix.parts.fake_nodes import fake_nodes
from kubematrix.testing import dig

from .slices import endpoints_in, slices_of

ZONE = "topology.kubernetes.io/zone"
FAR = "kubematrix-far"
# With an even choice of two backends, one of them gets all of these once in a billion times.
REQUESTS = 30


class ZonedService:
    """Both backends run on the real node. The Service selects a double of each, with its address, on a fake node.

    So neither counts as being on the client's node.
    """

    def __init__(self, namespace, zone, address, backends):
        self._namespace, self.zone, self._address, self._backends = namespace, zone, address, backends
        self._port = 80

    def change(self, *, annotations=None, **spec):
        """Patches the Service, and waits until traffic shows that the controller and kube-proxy have seen that."""
        self._port += 1
        ports = [{"name": f"http-{self._port}", "port": self._port, "targetPort": 8080}]
        patch = {"metadata": {"annotations": annotations or {}}, "spec": {"ports": ports, **spec}}
        reply = self._namespace.try_patch("Service", "web", patch)
        reply.require()
        self._namespace.until(
            "an answer on the Service's new port", lambda: self._namespace.fetch("client", self._url).ok
        )
        return reply

    def reached(self):
        """The backends that answer the client."""
        script = f"for n in $(seq {REQUESTS}); do wget -q -O- {self._url} || echo failed; done"
        return set(self._namespace.exec("client", script, seconds=120).stdout.split())

    def hints(self):
        """The zones that each backend is meant for, if any."""
        return {
            self._backends[endpoint["addresses"][0]]: [zone["name"] for zone in zones]
            for endpoint in endpoints_in(slices_of(self._namespace, "web"))
            if (zones := dig(endpoint, "hints.forZones"))
        }

    @property
    def _url(self):
        return f"http://{self._address}:{self._port}/"


@contextmanager
def zoned_service(cluster, namespace, cpu="4"):
    """Each of the two zones gets a fake node with so much CPU."""
    service = namespace.create("service.yaml", name="web")["spec"]["clusterIP"]
    node = namespace.start(namespace.pod("client"))["spec"]["nodeName"]
    with in_a_zone(cluster, node) as zone, fake_nodes(cluster, namespace, 0) as nodes:
        namespace.create(namespace.web_pod("near", nodeName=node))
        namespace.create(namespace.web_pod("far", nodeName=node))
        local = nodes.add(labels={ZONE: zone}, resources={"cpu": cpu})
        remote = nodes.add(labels={ZONE: FAR}, resources={"cpu": cpu})
        near, far = (namespace.wait_ready(name)["status"]["podIP"] for name in ("near", "far"))
        for double, host, address in (("near-double", local, near), ("far-double", remote, far)):
            namespace.create(nodes.pod(double, labels={"app": "web"}, nodeName=host))
            nodes.mark_ready(double, address)
        zoned = ZonedService(namespace, zone, service, {near: "near", far: "far"})
        zoned.change()
        namespace.until("both backends to answer", zoned.reached, lambda names: names == {"near", "far"})
        yield zoned


@contextmanager
def in_a_zone(cluster, node):
    """The node's zone. One that has none is given one for the while."""
    if zone := cluster.get("Node", node)["metadata"]["labels"].get(ZONE):
        yield zone
        return
    cluster.patch("Node", node, {"metadata": {"labels": {ZONE: "kubematrix-near"}}})
    try:
        yield "kubematrix-near"
    finally:
        cluster.patch("Node", node, {"metadata": {"labels": {ZONE: None}}})
