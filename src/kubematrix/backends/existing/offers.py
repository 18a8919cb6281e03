"""Finds out what a cluster offers, without changing anything."""

import re
from contextlib import suppress

from kubematrix.backends import kernel
from kubematrix.backends.base import OWNER_LABEL
from kubematrix.backends.nodes import system_of, takes_our_pods
from kubematrix.client.api import Api, NoAnswer
from kubematrix.client.reply import Object, Reply, dig, has_condition
from kubematrix.model.errors import NotRun
from kubematrix.model.needs import NODE_NEEDS

# What every test takes: a namespace of its own, a look at whether it is usable, and its events after a failure.
_ESSENTIAL = [
    *(("create", "namespaces"), ("list", "namespaces"), ("delete", "namespaces")),
    *(("get", "serviceaccounts"), ("get", "configmaps"), ("list", "events")),
]
_NODES_SAMPLED = 3
_OUT_OF_REACH = {
    "flags": "the components of an existing cluster run already. Use --k8s-backend native or kind.",
    "binaries": "an existing cluster's programs are its vendor's. Use --k8s-backend native or kind.",
    "machines": "an existing cluster is reached only by its API. Use --k8s-backend native or kind.",
    "ipvs": "the API doesn't show it. Use --k8s-backend native on such a host.",
    "multi-numa": "the API doesn't show it. Use --k8s-backend native on such a host.",
}


def missing_permissions(api: Api) -> list[str]:
    return [f"{verb} {resource}" for verb, resource in _ESSENTIAL if not _may(api, verb, resource)]


def lacks(api: Api, allow_cluster_changes: bool) -> dict[str, str]:
    found = _node_lacks(api) | _OUT_OF_REACH
    if not allow_cluster_changes:
        found["cluster-changes"] = "this may be a production cluster. Add --k8s-allow-cluster-changes."
    elif not _may(api, "*", "*", group="*"):
        found["cluster-changes"] = "the context's user is not a cluster administrator. Choose one with --k8s-context."
    # Managed clusters hide their control plane, but not its work.
    if api.get("/api/v1/namespaces/default/serviceaccounts/default").status == 404:
        found["controllers"] = "nothing has made the default ServiceAccount. Use a cluster that runs its controllers."
    if not _get(api, "/api/v1/namespaces/kube-system/configmaps/kubeadm-config"):
        found["kubeadm"] = "this one has no kubeadm-config in kube-system. Use --k8s-backend kind."
    return found


def known_gates(api: Api) -> set[str]:
    """Empty where the metrics can't be read, and before 1.26."""
    return set(re.findall(r'^kubernetes_feature_enabled{name="(\w+)"', api.get("/metrics").text, re.MULTILINE))


def _node_lacks(api: Api) -> dict[str, str]:
    reply = _get(api, "/api/v1/nodes", labelSelector=f"!{OWNER_LABEL}", resourceVersion="0")
    if reply is None:
        return dict.fromkeys(NODE_NEEDS, "the context's user may not list nodes. Grant that permission.")
    everything = reply.body.get("items") or []
    nodes = [node for node in everything if takes_our_pods(node)]
    if not nodes:
        reason = f"none of the cluster's {len(everything)} nodes is a ready Linux node without taints. Add one."
        return dict.fromkeys(NODE_NEEDS, reason)
    found = kernel.runtime_lacks(nodes)
    if any(system_of(node) == "windows" and has_condition(node, "Ready") for node in everything):
        found.pop("windows", None)
    if len(nodes) < 2:
        found["multi-node"] = "only one node is ready, runs Linux and has no taint. Add another."
    if any(dig(node, "status.allocatable.hugepages-2Mi", "0") == "0" for node in nodes):
        found["hugetlb"] = "a node has no huge pages of 2 MiB. Reserve some on each."
    if not _kubelets_say(api, nodes, "metrics", "\nkubelet_cgroup_version 2"):
        found["cgroup-v2"] = (
            "the kubelets' metrics don't show it. They do from 1.31, to a user who may get nodes/proxy."
        )
    if "cgroup-v2" in found or not _kubelets_say(api, nodes, "stats/summary", '"psi"'):
        found["psi"] = "the kubelets' statistics don't show it. Use --k8s-backend native on such a host."
    return found


def _kubelets_say(api: Api, nodes: list[Object], page: str, text: str) -> bool:
    paths = (f"/api/v1/nodes/{node['metadata']['name']}/proxy/{page}" for node in nodes[:_NODES_SAMPLED])
    with suppress(NoAnswer):  # some control planes have no way to their kubelets
        return all((reply := _get(api, path, seconds=5)) and text in reply.text for path in paths)
    return False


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
