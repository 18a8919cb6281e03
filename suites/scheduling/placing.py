"""Places pods one at a time, so that each is scheduled with the last one in view."""

from kubematrix.parts.fake_nodes import HOSTNAME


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
