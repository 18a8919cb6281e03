"""A Service with one backend in the client's zone and one in another, on a cluster that may have a single node."""

from contextlib import contextmanager

import pytest

from kubematrix.parts.fake_nodes import fake_nodes
from kubematrix.testing import dig, has_condition

from .slices import endpoints_in, slices_of

ZONE = "topology.kubernetes.io/zone"
FAR = "kubematrix-far"
MODE = "service.kubernetes.io/topology-mode"
OLD_NAME = "service.kubernetes.io/topology-aware-hints"
# Endpoints are shared out by each zone's CPU. Beside this much, the real nodes' doesn't count.
CPU = "1000000"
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
        reply = self.try_change(annotations=annotations, **spec)
        reply.require()
        return reply

    def try_change(self, *, annotations=None, **spec):
        self._port += 1
        ports = [{"name": f"http-{self._port}", "port": self._port, "targetPort": 8080}]
        patch = {"metadata": {"annotations": annotations or {}}, "spec": {"ports": ports, **spec}}
        reply = self._namespace.try_patch("Service", "web", patch)
        if reply.ok:
            self._namespace.until("an answer on the Service's new port", self.ask)
        else:
            self._port -= 1
        return reply

    def ask(self):
        """The backend that answers one request, if any."""
        return self._namespace.fetch("client", self._url).stdout.strip()

    def reached(self):
        """The backends that answer the client."""
        script = f"for n in $(seq {REQUESTS}); do wget -q -O- {self._url} || echo failed; done"
        return set(self._namespace.exec("client", script, seconds=120).stdout.split())

    def hints(self, kind="forZones"):
        """The zones, or the nodes, that each backend is meant for, if any."""
        return {
            self._backends[endpoint["addresses"][0]]: [zone["name"] for zone in zones]
            for endpoint in endpoints_in(slices_of(self._namespace, "web"))
            if (zones := dig(endpoint, f"hints.{kind}"))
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
        yield _answering(namespace, zone, service, near, far)


@contextmanager
def split_service(cluster, namespace):
    """As `zoned_service`, but "near" has no double: it counts as on the client's node, whose zone is left alone."""
    service = namespace.create("service.yaml", name="web")["spec"]["clusterIP"]
    node = namespace.start(namespace.pod("client"))["spec"]["nodeName"]
    namespace.create(namespace.web_pod("near", labels={"app": "web"}, nodeName=node))
    namespace.create(namespace.web_pod("far", nodeName=node))
    with fake_nodes(cluster, namespace, labels={ZONE: FAR}) as nodes:
        near, far = (namespace.wait_ready(name)["status"]["podIP"] for name in ("near", "far"))
        namespace.create(nodes.pod("far-double", labels={"app": "web"}, nodeName=nodes.names[0]))
        nodes.mark_ready("far-double", far)
        yield _answering(namespace, None, service, near, far)


def _answering(namespace, zone, address, near, far):
    zoned = ZonedService(namespace, zone, address, {near: "near", far: "far"})
    zoned.change()
    namespace.until("both backends to answer", zoned.reached, lambda names: names == {"near", "far"})
    return zoned


def nodes_of_one_zone(cluster):
    """The ready nodes. Hints by annotation weigh them all, so other zones would spoil the test's two."""
    nodes = [node for node in cluster.list("Node") if has_condition(node, "Ready")]
    zones = {dig(node, "metadata.labels", {}).get(ZONE) for node in nodes}
    if len(nodes) > 1 and (len(zones) > 1 or None in zones):
        pytest.skip("needs one node, or nodes that are all labelled with one zone: the test adds the second zone.")
    return nodes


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
