"""Nodes whose container runtime a kubelet of the route can't use."""

import re
from collections.abc import Iterator

from kubematrix.assess.inventory import CRI_SOCKET, Inventory, ref_of
from kubematrix.assess.results import Finding, Severity
from kubematrix.assess.route import Route
from kubematrix.catalogue.breaking import bundled_breaking
from kubematrix.client.reply import dig
from kubematrix.model.shapes import mapping


def unusable(inventory: Inventory, route: Route) -> Iterator[Finding]:
    for node in inventory.by_kind["Node"]:
        runtime = str(dig(node.body, "status.nodeInfo.containerRuntimeVersion", ""))
        if trouble := _trouble(runtime, str(mapping(node.metadata.get("annotations")).get(CRI_SOCKET, ""))):
            id, severity, harm = trouble
            behaviour = bundled_breaking().by_id[id]
            if arrival := route.arrival(behaviour):
                yield Finding(
                    severity=severity,
                    release=arrival.minor,
                    source="skew",
                    behaviour=id,
                    object=ref_of(node),
                    message=f"its runtime is {runtime}, {harm}.",
                    remedy=behaviour.remedy,
                    links=behaviour.links,
                )


def _trouble(runtime: str, socket: str) -> tuple[str, Severity, str] | None:
    if re.match(r"containerd://v?1\.[0-5]\.", runtime):
        return "node/cri-v1alpha2-removed", "blocker", "which lacks CRI v1, so the upgraded kubelet exits"
    # A node that uses cri-dockerd reports Docker too. Only kubeadm records the socket.
    if not runtime.startswith("docker://") or "cri-dockerd" in socket:
        return None
    if "dockershim" in socket:
        return "node/dockershim-removed", "blocker", "by way of dockershim, which the upgraded kubelet lacks"
    return "node/dockershim-removed", "warning", "which the upgraded kubelet can use only through cri-dockerd"
