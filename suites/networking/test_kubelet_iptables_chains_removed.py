import re

import pytest

from kubematrix.parts.kube_proxy import iptables_rules

from ..node.kubelet import first_node


@pytest.mark.behaviour(
    "networking/kubelet-iptables-chains-removed",
    gate="IPTablesOwnershipCleanup",
    alpha="1.25",
    default="1.27",
    stable="1.28",
    needs=["node", "machines"],
    follows="node",
    docs=["https://kubernetes.io/blog/2022/09/07/iptables-chains-not-api/", "https://kep.k8s.io/3178"],
    breaking=True,
    remedy="Make chains of your own where rules jump to KUBE-MARK-DROP, or to KUBE-MARK-MASQ without kube-proxy.",
    seconds=2,
)
def test_kubelet_iptables_chains_removed(cluster, observed):
    """A fresh node MUST have the kubelet's chain KUBE-IPTABLES-HINT, and no KUBE-MARK-DROP nor a rule for its mark.

    KUBE-MARK-MASQ is not judged, as kube-proxy makes it too.
    """
    machine = cluster.machine(first_node(cluster))

    def chains():
        return set(re.findall(r"^:(KUBE-(?!SVC|SEP)\S+)", iptables_rules(machine), re.MULTILINE))

    # The kubelet makes this one after all its others.
    found = cluster.until("the kubelet's canary chain", chains, lambda seen: "KUBE-KUBELET-CANARY" in seen)
    drops = re.findall(r"^-A KUBE-FIREWALL .*--mark .*-j DROP", iptables_rules(machine), re.MULTILINE)
    if "KUBE-MARK-DROP" in found and drops:
        return observed.absent("KUBE-MARK-DROP is there, and KUBE-FIREWALL drops what it marks")
    assert "KUBE-IPTABLES-HINT" in found and "KUBE-MARK-DROP" not in found and not drops, (found, drops)
    return observed.present()
