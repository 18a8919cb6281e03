"""Finds out what a cluster offers, without changing anything."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass

from kubematrix.backends import kernel
from kubematrix.backends.base import OWNER_LABEL
from kubematrix.backends.nodes import system_of, takes_our_pods
from kubematrix.client.api import Api, NoAnswer
from kubematrix.client.metrics import feature_gates
from kubematrix.client.reply import Object, Reply, dig, has_condition
from kubematrix.model.errors import NotRun
from kubematrix.model.needs import NODE_NEEDS
from kubematrix.model.versions import Version

# What every test takes: a namespace of its own, a look at whether it is usable, and its events after a failure.
_ESSENTIAL = [
    *(("create", "namespaces"), ("list", "namespaces"), ("delete", "namespaces")),
    *(("get", "serviceaccounts"), ("get", "configmaps"), ("list", "events")),
]
_NODES_SAMPLED = 3
_OUT_OF_REACH = {
    "flags": "the components of an existing cluster run already. Use --k8s-backend native or kind.",
    "control-plane-env": "the components of an existing cluster run already. Use --k8s-backend native.",
    "binaries": "an existing cluster's programs are its vendor's. Use --k8s-backend native or kind.",
    "machines": "an existing cluster is reached only by its API. Use --k8s-backend native or kind.",
    "ipvs": "the API doesn't show it. Use --k8s-backend native on such a host.",
    "multi-numa": "the API doesn't show it. Use --k8s-backend native on such a host.",
    "selinux": "the API doesn't show it. Use --k8s-backend native on such a host.",
}


@dataclass(frozen=True)
class Nodes:
    """Where the kubelets differ, the tests use those of the oldest minor, so that no cell depends on the scheduler."""

    everything: list[Object] | None
    """None if the user may not list them."""
    usable: list[Object]
    oldest_kubelet: Version | None
    newer: list[str]

    @classmethod
    def of(cls, api: Api) -> "Nodes":
        reply = _get(api, "/api/v1/nodes", labelSelector=f"!{OWNER_LABEL}", resourceVersion="0")
        everything = dig(reply.body, "items", []) if reply else None
        nodes = [node for node in everything or [] if takes_our_pods(node)]
        kubelets = {
            node["metadata"]["name"]: Version.parse(dig(node, "status.nodeInfo.kubeletVersion")) for node in nodes
        }
        oldest = min(kubelets.values(), default=None)
        newer = [name for name, version in kubelets.items() if oldest and version.line != oldest.line]
        return cls(everything, [node for node in nodes if node["metadata"]["name"] not in newer], oldest, newer)


def missing_permissions(api: Api) -> list[str]:
    return [f"{verb} {resource}" for verb, resource in _ESSENTIAL if not _may(api, verb, resource)]


def lacks(api: Api, allow_cluster_changes: bool, allow_long_waits: bool = False) -> dict[str, str]:
    found = _node_lacks(api) | _OUT_OF_REACH
    if not allow_cluster_changes:
        found["cluster-changes"] = "this may be a production cluster. Add --k8s-allow-cluster-changes."
    elif not _may(api, "*", "*", group="*"):
        found["cluster-changes"] = "the context's user is not a cluster administrator. Choose one with --k8s-context."
    if not allow_long_waits:
        found["long-waits"] = "an existing cluster can't be given a quicker setting. Add --k8s-allow-long-waits."
    # Managed clusters hide their control plane, but not its work.
    if api.get("/api/v1/namespaces/default/serviceaccounts/default").status == 404:
        found["controllers"] = "nothing has made the default ServiceAccount. Use a cluster that runs its controllers."
    if not _get(api, "/api/v1/namespaces/kube-system/configmaps/kubeadm-config"):
        found["kubeadm"] = "this one has no kubeadm-config in kube-system. Use --k8s-backend kind."
    return found


def is_openshift(api: Api) -> bool:
    return bool(_get(api, "/apis/security.openshift.io"))


def known_gates(api: Api) -> set[str]:
    """Empty where the metrics can't be read, and before 1.26."""
    return set(_gates(api, "/metrics"))


def contradicted_gate(api: Api, nodes: list[Object], gates: Mapping[str, bool]) -> str | None:
    """A gate whose value the API server's metrics deny, and no kubelet's bear out."""
    shown = _gates(api, "/metrics")
    denied = [gate for gate, on in sorted(gates.items()) if shown.get(gate, on) != on]
    kubelets = [_gates(api, path, seconds=5) for path in _pages(nodes, "metrics")] if denied else []
    return next((gate for gate in denied if all(own.get(gate) != gates[gate] for own in kubelets)), None)


def _gates(api: Api, path: str, seconds: float = 40) -> dict[str, bool]:
    with suppress(NoAnswer):
        if reply := _get(api, path, seconds):
            return feature_gates(reply.text)
    return {}


def _node_lacks(api: Api) -> dict[str, str]:
    seen = Nodes.of(api)
    everything, nodes = seen.everything, seen.usable
    if everything is None:
        return dict.fromkeys(NODE_NEEDS, "the context's user may not list nodes. Grant that permission.")
    if everything and not any(has_condition(node, "Ready") for node in everything):
        return {}  # it lacks nothing, but is broken: its start says so
    if not nodes:
        reason = f"none of the cluster's {len(everything)} nodes is a ready Linux node without taints. Add one."
        return dict.fromkeys(NODE_NEEDS, reason)
    found = kernel.runtime_lacks(nodes)
    if any(system_of(node) == "windows" and has_condition(node, "Ready") for node in everything):
        found.pop("windows", None)
    if len(nodes) < 2:
        found["multi-node"] = "only one node of the oldest minor is ready, runs Linux and has no taint. Add another."
    if any(dig(node, "status.allocatable.hugepages-2Mi", "0") == "0" for node in nodes):
        found["hugetlb"] = "a node has no huge pages of 2 MiB. Reserve some on each."
    if not all(dig(node, "status.nodeInfo.swap.capacity", 0) > 0 for node in nodes):
        found["swap"] = "a Node reports none. Those that have some do from 1.33."
    unseen = "the kubelets' metrics don't show it. They do from 1.31, to a user who may get nodes/proxy."
    on_v2 = _kubelets_say(api, nodes, "metrics", "\nkubelet_cgroup_version 2")
    if on_v2 or not _kubelets_say(api, nodes, "metrics", "\nkubelet_cgroup_version 1"):
        found["cgroup-v1"] = unseen
    if not on_v2:
        found["cgroup-v2"] = unseen
        found["psi"] = f"that takes cgroup v2, and {found['cgroup-v2']}"  # otherwise a pod asks the kernel
    return found


def _kubelets_say(api: Api, nodes: list[Object], page: str, text: str) -> bool:
    with suppress(NoAnswer):  # some control planes have no way to their kubelets
        return all((reply := _get(api, path, seconds=5)) and text in reply.text for path in _pages(nodes, page))
    return False


def _pages(nodes: list[Object], page: str) -> list[str]:
    return [f"/api/v1/nodes/{node['metadata']['name']}/proxy/{page}" for node in nodes[:_NODES_SAMPLED]]


def _get(api: Api, path: str, seconds: float = 40, **params: str) -> Reply | None:
    with suppress(NotRun):
        if (reply := api.get(path, params=params, seconds=seconds)).ok:
            return reply
    return None


def _may(api: Api, verb: str, resource: str, group: str = "") -> bool:
    review = {"spec": {"resourceAttributes": {"verb": verb, "group": group, "resource": resource}}}
    with suppress(NotRun):  # an anonymous user may not even ask
        reply = api.request("POST", "/apis/authorization.k8s.io/v1/selfsubjectaccessreviews", review)
        return bool(dig(reply.body, "status.allowed"))
    return False
