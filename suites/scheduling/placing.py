"""Places pods one at a time, so that each is scheduled with the last one in view."""

from kubematrix.parts.fake_nodes import HOSTNAME
from kubematrix.testing import condition, dig


def place(namespace, nodes, prefix, count, **options):
    """The node of each of so many equal pods."""
    chosen = []
    for number in range(count):
        namespace.create(nodes.pod(f"{prefix}-{number}", **options))
        chosen.append(nodes.wait_bound(f"{prefix}-{number}"))
    return chosen


def preferring(node):
    """An affinity that outweighs the scheduler's other scores, and no hard rule."""
    preference = {"matchExpressions": [{"key": HOSTNAME, "operator": "In", "values": [node]}]}
    terms = [{"weight": 100, "preference": preference}]
    return {"nodeAffinity": {"preferredDuringSchedulingIgnoredDuringExecution": terms}}


def required(kind, labels, **more):
    """A hard "podAffinity" or "podAntiAffinity" to the nodes of the pods with these labels."""
    term = {"topologyKey": HOSTNAME, "labelSelector": {"matchLabels": labels}, **more}
    return {kind: {"requiredDuringSchedulingIgnoredDuringExecution": [term]}}


def decision(namespace, pod, saying):
    """The pod's node, or None once the scheduler has turned it down with words that hold `saying`."""

    def decided(found):
        return dig(found, "spec.nodeName") or saying in condition(found, "PodScheduled").get("message", "")

    return dig(namespace.wait("Pod", pod, decided, f"to be bound, or turned down for {saying!r}"), "spec.nodeName")
