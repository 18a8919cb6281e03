"""The one special cluster, for the rows whose settings don't meet."""

from kubematrix.parts.fake_nodes import GROUP
from kubematrix.testing import Setup

POD_RANGE = "10.244.0.0/16"
NODE_PREFIX = 23
"""Not the default of 24, which shows that the flags decide."""
FIRST_IPV6_RANGE = "2001:db8::/126"
TOPOLOGY_POLICY = "single-numa-node"

_EXTERNAL_CLOUD = Setup(
    flags={
        "kubelet": {"cloud-provider": "external"},
        "controller-manager": {
            "allocate-node-cidrs": "true",
            "cluster-cidr": POD_RANGE,
            "node-cidr-mask-size": str(NODE_PREFIX),
        },
    },
)
_COMMON_NAMES = Setup(env={"apiserver": {"GODEBUG": "x509ignoreCN=0"}})
_STRICT_TOPOLOGY = Setup(
    kubelet_config={
        "cpuManagerPolicy": "static",
        "kubeReserved": {"cpu": "100m"},
        "topologyManagerPolicy": TOPOLOGY_POLICY,
    }
)
_DUAL_STACK = Setup(flags={"apiserver": {"service-cluster-ip-range": f"10.96.0.0/16,{FIRST_IPV6_RANGE}"}})


def special(version):
    """Its node is tainted until cloud/uninitialized-taint has run, so other tests bind their pods to it directly."""
    setup = _EXTERNAL_CLOUD | _COMMON_NAMES
    if version.at_least("1.18"):  # an older kubelet with this policy doesn't start
        setup |= _STRICT_TOPOLOGY
    if version.at_least("1.29"):  # the first with ServiceCIDRs
        setup |= _DUAL_STACK
    return setup


def real_nodes(cluster):
    """Unlike `cluster.nodes()`, also while they are tainted."""
    return [node for node in cluster.list("Node") if GROUP not in node["metadata"]["labels"]]
