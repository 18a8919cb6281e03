"""A small external cloud provider. It stands in for a vendor's, to show Kubernetes' side of the contract."""

import ipaddress
import secrets
import socket
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from kubematrix.backends.base import OWNER_LABEL
from kubematrix.backends.nodes import UNINITIALIZED
from kubematrix.parts.background import now, repeating
from kubematrix.testing import Cluster, Namespace, Object, condition, dig, has_condition

__all__ = ["EXCLUDED", "UNINITIALIZED", "Balancer", "CloudProvider", "cloud_provider", "grant_provider_role"]

EXCLUDED = "node.kubernetes.io/exclude-from-external-load-balancers"
FINALIZER = "service.kubernetes.io/load-balancer-cleanup"
# Reserved for benchmarks (RFC 2544), so that no real network uses it.
_ADDRESSES = ipaddress.ip_network("198.19.0.0/16")


@dataclass(frozen=True)
class Balancer:
    address: str
    backends: dict[str, str]
    """Each node that it sends to, with the node's address."""


class CloudProvider:
    """It works as a user of its own, with no rights beyond its role's."""

    def __init__(self, cluster: Cluster, namespace: Namespace, instances: Collection[str]) -> None:
        self._cluster, self._namespace, self._instances = cluster, namespace, instances
        self._api = cluster.api.quiet
        self.user = f"{namespace.name}-cloud-provider"
        self.balancers: dict[str, Balancer] = {}
        """By the name of the Service."""

    def connect(self, address: str, port: int) -> socket.socket:
        """A connection from where the balancers stand, outside the pods' network, to a backend's address."""
        connection = self._cluster.machine().socket()
        try:
            connection.settimeout(5)
            connection.connect((address, port))
        except OSError:
            connection.close()
            raise
        return connection

    def _reconcile(self) -> None:
        nodes = self._list("/api/v1/nodes")
        for node in nodes:
            if node["metadata"]["name"] in self._instances:
                self._initialize(node)
                self._report_route(node)
        backends = {node["metadata"]["name"]: node_address(node) for node in nodes if _takes_traffic(node)}
        for service in self._services():
            if dig(service, "spec.type") == "LoadBalancer" and not dig(service, "metadata.deletionTimestamp"):
                self._ensure_balancer(service, backends)
            else:
                self._remove_balancer(service)

    def _initialize(self, node: Object) -> None:
        name, taints = node["metadata"]["name"], dig(node, "spec.taints", [])
        if (others := [taint for taint in taints if taint["key"] != UNINITIALIZED]) == taints:
            return
        if not node_address(node):
            address = dig(node, "metadata.annotations", {}).get("alpha.kubernetes.io/provided-node-ip")
            addresses = [{"type": "InternalIP", "address": address}] if address else []
            self._patch(f"/api/v1/nodes/{name}/status", {"status": {"addresses": addresses}})
        spec = {"providerID": dig(node, "spec.providerID", f"kubematrix://{name}"), "taints": others}
        self._patch(f"/api/v1/nodes/{name}", {"metadata": _unchanged(node), "spec": spec})

    def _report_route(self, node: Object) -> None:
        if dig(node, "spec.podCIDR") and condition(node, "NetworkUnavailable").get("status") == "True":
            created = {"type": "NetworkUnavailable", "status": "False", "reason": "RouteCreated"}
            status = {"conditions": [created | {"lastTransitionTime": now()}]}
            self._patch(f"/api/v1/nodes/{node['metadata']['name']}/status", {"status": status}, "strategic-merge")

    def _ensure_balancer(self, service: Object, backends: dict[str, str]) -> None:
        name, finalizers = service["metadata"]["name"], dig(service, "metadata.finalizers", [])
        if FINALIZER not in finalizers:
            self._set_finalizers(service, [*finalizers, FINALIZER])
            return
        known = self.balancers.get(name)
        address = known.address if known else str(_ADDRESSES[1 + secrets.randbelow(_ADDRESSES.num_addresses - 2)])
        self.balancers[name] = Balancer(address, backends)
        if dig(service, "status.loadBalancer.ingress[0].ip") != address:
            self._patch(f"{self._path(name)}/status", {"status": {"loadBalancer": {"ingress": [{"ip": address}]}}})

    def _remove_balancer(self, service: Object) -> None:
        name, finalizers = service["metadata"]["name"], dig(service, "metadata.finalizers", [])
        self.balancers.pop(name, None)
        if FINALIZER in finalizers and dig(service, "status.loadBalancer.ingress"):
            self._patch(f"{self._path(name)}/status", {"status": {"loadBalancer": {"ingress": None}}})
        elif FINALIZER in finalizers:
            self._set_finalizers(service, [other for other in finalizers if other != FINALIZER])

    def _release_services(self) -> bool:
        """True once no Service waits for the provider, which would keep its namespace for ever."""
        held = [service for service in self._services() if FINALIZER in dig(service, "metadata.finalizers", [])]
        for service in held:
            self._remove_balancer(service)
        return not held

    def _set_finalizers(self, service: Object, finalizers: list[str]) -> None:
        metadata = _unchanged(service) | {"finalizers": finalizers}
        self._patch(self._path(service["metadata"]["name"]), {"metadata": metadata})

    def _services(self) -> list[Object]:
        return self._list(self._path("").rstrip("/"))

    def _path(self, service: str) -> str:
        return f"/api/v1/namespaces/{self._namespace.name}/services/{service}"

    def _list(self, path: str) -> list[Object]:
        return self._api.get(path, headers={"Impersonate-User": self.user}).require().get("items") or []

    def _patch(self, path: str, patch: Object, style: str = "merge") -> None:
        reply = self._api.request(
            "PATCH",
            path,
            patch,
            headers={"Impersonate-User": self.user},
            content_type=f"application/{style}-patch+json",
        )
        # The object has changed since the list, perhaps to a type that takes no address. The next round sees it.
        if reply.status not in (404, 409) and not reply.refused("status.loadBalancer.ingress", "may only be used"):
            reply.require()


@contextmanager
def cloud_provider(
    cluster: Cluster, namespace: Namespace, *, instances: Collection[str] = ()
) -> Iterator[CloudProvider]:
    """Serves this namespace's LoadBalancer Services, and initializes and routes the nodes named in `instances`."""
    cluster.require("cluster-changes", "machines")
    cluster.stand_in("a cloud provider")
    cluster.api.note(
        "note",
        "ours: the cloud provider",
        "It sets balancers' addresses, backends and finalizers, providerID, and the route condition, and lifts the "
        "uninitialized taint. None of that says anything about a real provider.",
    )
    provider = CloudProvider(cluster, namespace, instances)
    grant_provider_role(cluster, provider.user)
    try:
        with repeating("the test's cloud provider", provider._reconcile, 0.2):
            yield provider
    finally:
        cluster.until("the provider to release its Services", provider._release_services)


def grant_provider_role(cluster: Cluster, user: str) -> None:
    """Gives a user the rights that a provider needs, and waits until they are in force."""
    cluster.apply("cloud/provider-role.yaml", user=user)
    cluster.until(
        f"the role of {user} to be in force",
        lambda: cluster.api.get("/api/v1/nodes", params={"limit": 1}, headers={"Impersonate-User": user}).ok,
    )


def node_address(node: Object) -> str:
    """A node's internal address, or "" if it has none."""
    return next((entry["address"] for entry in dig(node, "status.addresses", []) if entry["type"] == "InternalIP"), "")


def _takes_traffic(node: Object) -> bool:
    labels = dig(node, "metadata.labels", {})
    return has_condition(node, "Ready") and bool(node_address(node)) and not {EXCLUDED, OWNER_LABEL} & set(labels)


def _unchanged(thing: Object) -> Object:
    """As a patch's metadata, it makes the patch fail if the object has changed."""
    return {"resourceVersion": thing["metadata"]["resourceVersion"]}
