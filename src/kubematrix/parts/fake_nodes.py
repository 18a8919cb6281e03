"""Nodes without a kubelet: the real scheduler and controllers see them, and nothing runs on them."""

import secrets
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from kubematrix.parts.background import now, repeating
from kubematrix.testing import Cluster, Namespace, Object, condition, dig
from kubematrix.testing.templates import merged

__all__ = ["GROUP", "HOSTNAME", "FakeNodes", "fake_nodes", "taint_keys"]

GROUP = "kubematrix/fake-node"
"""The key of the nodes' label and taint. Its value is the test's namespace."""
HOSTNAME = "kubernetes.io/hostname"
_RESOURCES = {"cpu": "4", "memory": "8Gi", "pods": "250"}
_NOT_READY = "node.kubernetes.io/not-ready"
_SEEN = "kubematrix/seen"
_HEARTBEAT_SECONDS = 10


class FakeNodes:
    def __init__(self, cluster: Cluster, namespace: Namespace) -> None:
        self._cluster, self._namespace = cluster, namespace
        self.names: list[str] = []
        self.placement: Object = {
            "nodeSelector": {GROUP: namespace.name},
            "tolerations": [{"key": GROUP, "value": namespace.name, "effect": "NoSchedule"}],
        }
        """The fields of a pod's spec that keep it to these nodes."""
        self._unready: set[str] = set()
        self._beating = threading.Lock()

    def add(
        self,
        *,
        resources: Mapping[str, str] | None = None,
        labels: Mapping[str, str] | None = None,
        annotations: Mapping[str, str] | None = None,
    ) -> str:
        """A further node. Returns its name once it is ready and the scheduler knows of it."""
        group = self._namespace.name
        name = f"{group}-{secrets.token_hex(3)}"
        offered = _RESOURCES | dict(resources or {})
        self._cluster.create(
            {
                "kind": "Node",
                "metadata": {
                    "name": name,
                    "labels": {GROUP: group, HOSTNAME: name, **(labels or {})},
                    "annotations": dict(annotations or {}),
                },
                "spec": {"taints": self.placement["tolerations"]},
                "status": {"capacity": offered, "allocatable": offered, "conditions": [_ready()]},
            }
        )
        self.names.append(name)
        if self._cluster.offers("controllers"):
            self._cluster.wait(
                "Node", name, lambda node: _NOT_READY not in taint_keys(node), "to be taken for ready", judged=False
            )
            self.wait_for_scheduler(name)
        return name

    def remove(self, name: str) -> None:
        """Deletes a node, and the pods on it, whose end no kubelet would confirm."""
        self.names.remove(name)
        api = self._cluster.api.quiet
        api.request("DELETE", self._cluster.path("Node", name))
        pods = api.get("/api/v1/pods", params={"fieldSelector": f"spec.nodeName={name}"}).require()
        for pod in pods.get("items") or []:
            path = "/api/v1/namespaces/{namespace}/pods/{name}".format_map(pod["metadata"])
            api.request("DELETE", path, params={"gracePeriodSeconds": 0})

    def pod(self, name: str, *, requests: Mapping[str, str] | None = None, **options: Any) -> Object:
        """As `namespace.pod`, for a pod that only these nodes can take. `requests` are its limits too."""
        if requests:
            resources = {"resources": {"requests": dict(requests), "limits": dict(requests)}}
            options["container"] = merged(resources, options.get("container") or {})
        return self._namespace.pod(name, **merged(self.placement, options))

    def wait_bound(self, pod: str) -> str:
        """The node that the scheduler chose."""
        bound = self._namespace.wait("Pod", pod, lambda found: dig(found, "spec.nodeName"), "to be bound")
        return str(bound["spec"]["nodeName"])

    def wait_unschedulable(self, pod: str, saying: str = "") -> str:
        """The scheduler's reason for leaving the pod pending, once it holds `saying`. Fails if the pod is bound."""

        def refused(found: Object) -> bool:
            assert not dig(found, "spec.nodeName"), f"the pod {pod} was bound to {found['spec']['nodeName']}"
            scheduled = condition(found, "PodScheduled")
            return scheduled.get("reason") == "Unschedulable" and saying in scheduled.get("message", "")

        pending = self._namespace.wait("Pod", pod, refused, f"to be unschedulable {saying}".strip())
        return str(condition(pending, "PodScheduled")["message"])

    def mark_ready(self, pod: str, address: str) -> None:
        """Reports a bound pod as running and ready at this address, as a kubelet would."""
        conditions = [{"type": "Ready", "status": "True", "lastTransitionTime": now()}]
        status = {"phase": "Running", "podIP": address, "podIPs": [{"ip": address}], "conditions": conditions}
        self._namespace.patch("Pod", pod, {"status": status}, subresource="status", style="strategic")

    def mark_not_ready(self, node: str) -> None:
        """From now on the node reports that it is not ready."""
        self._unready.add(node)
        self._send_heartbeats()

    def wait_for_scheduler(self, node: str) -> None:
        """Waits until the scheduler has seen the node as it is now. It learns of nodes and pods by separate watches."""
        mark = secrets.token_hex(4)
        self._cluster.api.quiet.request(
            "PATCH",
            self._cluster.path("Node", node),
            {"metadata": {"labels": {_SEEN: mark}}},
            content_type="application/merge-patch+json",
        ).require()
        probe = self._namespace.pod(f"probe-{mark}", nodeSelector={_SEEN: mark}, tolerations=[{"operator": "Exists"}])
        with self._namespace.api.unrecorded():
            name = self._namespace.create(probe)["metadata"]["name"]
            self._namespace.wait("Pod", name, lambda pod: dig(pod, "spec.nodeName"), "to be bound", judged=False)
            self._namespace.delete("Pod", name, grace_seconds=0)

    def _send_heartbeats(self) -> None:
        for name in list(self.names):
            with self._beating:  # so that no beat from before `mark_not_ready` lands after it
                ready = {"type": "Ready", "status": str(name not in self._unready), "lastHeartbeatTime": now()}
                reply = self._cluster.api.quiet.request(
                    "PATCH",
                    f"/api/v1/nodes/{name}/status",
                    {"status": {"conditions": [ready]}},
                    content_type="application/strategic-merge-patch+json",
                )
            if reply.status != 404:
                reply.require()


@contextmanager
def fake_nodes(cluster: Cluster, namespace: Namespace, count: int = 1, **options: Any) -> Iterator[FakeNodes]:
    """Equal nodes, made with the options of `FakeNodes.add`. A taint keeps other tests' pods away."""
    cluster.require("cluster-changes")
    cluster.stand_in("Nodes without a kubelet")
    cluster.api.note("note", "ours: the Nodes have no kubelet. We write their status, and no pod runs on them")
    nodes = FakeNodes(cluster, namespace)
    try:
        with repeating("the fake nodes' heartbeat", nodes._send_heartbeats, _HEARTBEAT_SECONDS):
            for _ in range(count):
                nodes.add(**options)
            yield nodes
    finally:
        for name in list(nodes.names):
            nodes.remove(name)


def taint_keys(node: Object) -> list[str]:
    return [taint["key"] for taint in dig(node, "spec.taints", [])]


def _ready() -> Object:
    return {"type": "Ready", "status": "True", "lastHeartbeatTime": now(), "lastTransitionTime": now()}
