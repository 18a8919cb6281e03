"""Webhooks that fail closed, and so can keep a drained cluster from coming back."""

from collections.abc import Iterator

from kubematrix.assess.inventory import Inventory, ref_of
from kubematrix.assess.pods import Pods, beside
from kubematrix.assess.results import Finding, Severity
from kubematrix.client.reply import Object, dig
from kubematrix.manifests import Manifest
from kubematrix.model.selectors import selects
from kubematrix.model.shapes import listing, mapping, mappings

_Harm = tuple[Severity, str, str]
_EXEMPT = "Exempt its own namespace with a namespaceSelector, and run it on two nodes or more."
_REVIVE = "Bring its server back, or delete the webhook."
_ITS_NAMESPACE = "clientConfig.service.namespace"


def deadlocks(inventory: Inventory, *, sees_all: bool) -> Iterator[Finding]:
    """`sees_all` means that a Service or a pod that the inventory lacks doesn't exist."""
    for kind in ("ValidatingWebhookConfiguration", "MutatingWebhookConfiguration"):
        for configuration in inventory.by_kind[kind]:
            usual = "Ignore" if configuration.api_version.endswith("beta1") else "Fail"
            for index, hook in enumerate(mappings(configuration.body.get("webhooks"))):
                if hook.get("failurePolicy", usual) != "Fail" or not dig(hook, "clientConfig.service"):
                    continue
                if harm := _harm(hook, configuration, inventory, sees_all and configuration.is_stored):
                    yield Finding(
                        severity="warning" if hook.get("matchConditions") else harm[0],  # they are not evaluated here
                        source="drain",
                        object=ref_of(configuration, configuration.line_of(("webhooks", index))),
                        message=f"the webhook {hook.get('name')} fails closed, and {harm[1]}",
                        remedy=harm[2],
                        origin=configuration.origin or None,
                    )


def _harm(hook: Object, configuration: Manifest, inventory: Inventory, sees_all: bool) -> _Harm | None:
    labels = {one.name: mapping(one.metadata.get("labels")) for one in inventory.by_kind["Namespace"]}

    def is_watched(namespace: str) -> bool:
        is_as_stored = configuration.is_stored and namespace in labels
        own = {} if is_as_stored else {"kubernetes.io/metadata.name": namespace}
        return selects(hook.get("namespaceSelector"), own | labels.get(namespace, {}))

    takes_pods = any(_takes(hook, "", plural) for plural in ("pods", "pods/binding"))

    def admits(pods: Pods) -> bool:
        return takes_pods and is_watched(pods.namespace) and selects(hook.get("objectSelector"), pods.labels)

    near = beside(configuration, inventory.pods)
    own = _backends(hook, inventory, near)
    takes_leases = _takes(hook, "coordination.k8s.io", "leases") and is_watched("kube-node-lease")
    takes_nodes = (_takes(hook, "", "nodes") or takes_leases) and selects(hook.get("objectSelector"), {})
    if sees_all and own is not None and not any(pods.is_ready for pods in own):
        if takes_nodes or any(map(admits, near)):
            why = "no ready pod serves it. So nothing that a drain evicts can come back."
            return "blocker", why, _REVIVE
        stops_evictions = _takes(hook, "", "pods/eviction") and any(is_watched(pods.namespace) for pods in near)
        if (stops_evictions or _takes(hook, "", "nodes", "UPDATE")) and selects(hook.get("objectSelector"), {}):
            return "blocker", "no ready pod serves it. So no node can be drained.", _REVIVE
    elif own and all(map(admits, own)):
        is_alone = sum(pods.replicas for pods in own) == 1 or (own[0].node and len({pods.node for pods in own}) == 1)
        if is_alone and own[0].is_evicted:
            return (
                "blocker",
                "admits its own pods, which are on one node. After that node's drain none can start.",
                _EXEMPT,
            )
        return "warning", "admits its own pods. If all are down at once, none can start again.", _EXEMPT
    elif own == [] and not hook.get("objectSelector") and admits(Pods(str(dig(hook, _ITS_NAMESPACE)), {})):
        return "warning", "admits the pods of its own namespace. If its own are down, none can start again.", _EXEMPT
    if takes_nodes:
        why = "admits nodes or their leases. While it is down, no node can join."
        return "warning", why, "Take nodes and leases out of its rules, or set failurePolicy: Ignore."
    return None


def _backends(hook: Object, inventory: Inventory, near: list[Pods]) -> list[Pods] | None:
    """None where the Service has no selector."""
    wanted = mapping(dig(hook, "clientConfig.service"))
    namespace = wanted.get("namespace")
    for service in inventory.by_kind["Service"]:
        if (service.namespace or inventory.namespace, service.name) == (namespace, wanted.get("name")):
            if not (selector := dig(service.body, "spec.selector")):
                return None
            return [
                one for one in near if one.namespace == namespace and selects({"matchLabels": selector}, one.labels)
            ]
    return []


def _takes(hook: Object, group: str, plural: str, operation: str = "CREATE") -> bool:
    """Whether it is asked before that is done. `plural` may name a subresource."""
    whole, _, part = plural.partition("/")
    resources = ("*/*", plural, f"{whole}/*", f"*/{part}" if part else "*")
    scopes = ("*", "Cluster" if plural == "nodes" else "Namespaced")
    wanted = {"apiGroups": ("*", group), "resources": resources, "operations": ("*", operation)}
    return any(
        rule.get("scope", "*") in scopes
        and all(any(one in words for one in listing(rule.get(key))) for key, words in wanted.items())
        for rule in mappings(hook.get("rules"))
    )
