import pytest

from . import kubelet

UNITS = {"Ki": 1 << 10, "Mi": 1 << 20, "Gi": 1 << 30, "Ti": 1 << 40}


def in_bytes(quantity):
    return int(quantity[:-2]) * UNITS[quantity[-2:]] if quantity[-2:] in UNITS else int(quantity)


@pytest.mark.behaviour(
    "node/hugepage-aware-eviction",
    gate="HugepageAwareEviction",
    default="1.37",
    needs=["node", "hugetlb"],
    follows="node",
    breaking=True,
    remedy="On nodes with huge pages, memory.available falls by their size, so eviction starts sooner. "
    "Check the thresholds in evictionHard and evictionSoft.",
    docs="https://kubernetes.io/docs/concepts/scheduling-eviction/node-pressure-eviction/",
    unverified="Neither side has been seen: it takes a node with huge pages, and 1.37 has not run.",
    seconds=2,
)
def test_hugepage_aware_eviction(cluster, observed):
    """The memory that a kubelet counts as available MUST leave out the node's huge pages."""
    node = cluster.nodes()[0]
    capacity = node["status"]["capacity"]
    huge = sum(in_bytes(amount) for name, amount in capacity.items() if name.startswith("hugepages-"))
    assert huge, "the node reports no huge pages"
    memory = kubelet.summary(cluster, node["metadata"]["name"])["node"]["memory"]
    left_out = in_bytes(capacity["memory"]) - memory["workingSetBytes"] - memory["availableBytes"]
    if left_out == 0:
        return observed.absent("all that is not in the working set counts as available")
    assert left_out == huge
    return observed.present()
