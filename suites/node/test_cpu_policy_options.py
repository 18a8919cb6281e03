from collections import Counter

import pytest

from ..tables import row
from .own import OWN_NODE, lacks
from .processors import DOCS, NO_SUCH_OPTION, STATIC, Processors, allocation, forget_allocations

CPU_OPTIONS, TOPOLOGY_OPTIONS = "cpuManagerPolicyOptions", "topologyManagerPolicyOptions"


def shares(cpus):
    """How many of the CPUs lie in each group of four."""
    return dict(Counter(cpu // 4 for cpu in cpus))


def option(id, must, default, key, name, processors, cpus, holds, more=None, *, kep, **marker):
    values = (key, name, processors, cpus, holds, more or {})
    return row(id, must, default, *values, **OWN_NODE, docs=[DOCS, f"https://kep.k8s.io/{kep}"], seconds=10, **marker)


ROWS = [
    option(
        "node/cpu-manager-options",
        "With the option full-pcpus-only, a pod that asks for half a core's threads MUST be rejected.",
        "1.23",
        CPU_OPTIONS,
        "full-pcpus-only",
        Processors(8, per_core=2),
        3,
        lambda outcome: outcome == "SMTAlignmentError",
        kep=2625,
        gate="CPUManagerPolicyOptions",
        alpha="1.22",
        stable="1.33",
    ),
    option(
        "node/cpus-across-numa",
        "With the option distribute-cpus-across-numa, CPUs that don't fit one NUMA node MUST be split evenly.",
        "1.33",
        CPU_OPTIONS,
        "distribute-cpus-across-numa",
        Processors(8, per_numa_node=4),
        6,
        lambda cpus: shares(cpus) == {0: 3, 1: 3},
        kep=2902,
    ),
    option(
        "node/cpus-by-uncore-cache",
        "With the option prefer-align-cpus-by-uncorecache, a container's CPUs MUST share one cache if they can.",
        "1.34",
        CPU_OPTIONS,
        "prefer-align-cpus-by-uncorecache",
        Processors(16),
        4,
        lambda cpus: list(shares(cpus).values()) == [4],
        kep=4800,
        stable="1.36",
    ),
    option(
        "node/topology-manager-options",
        "With the option prefer-closest-numa-nodes, a container that needs two NUMA nodes MUST get the closest pair.",
        "1.28",
        TOPOLOGY_OPTIONS,
        "prefer-closest-numa-nodes",
        Processors(16, per_numa_node=4, close=(1, 3)),
        8,
        lambda cpus: shares(cpus) == {1: 4, 3: 4},
        {"topologyManagerPolicy": "restricted"},
        kep=3545,
        stable="1.32",
        covers=("TopologyManagerPolicyOptions", "TopologyManagerPolicyBetaOptions"),
    ),
]


@pytest.mark.parametrize(("key", "name", "processors", "cpus", "holds", "more"), ROWS)
def test_cpu_policy_option(cluster, node, namespace, observed, key, name, processors, cpus, holds, more):
    """The kubelet is shown processors that the host need not have, and its choice is read from the pod-resources API.

    The control is the same pod under a kubelet without the option.
    """
    processors.show_to(cluster, node)
    # The kubelet would name all the CPUs in its pods' cgroup.
    config = STATIC | {"cgroupsPerQOS": False, "enforceNodeAllocatable": []} | more
    if why := lacks(node, key, NO_SUCH_OPTION, config | {key: {name: "true"}}):
        return observed.absent(why)
    assert holds(outcome := allocation(cluster, node, namespace, "subject", cpus)), outcome

    forget_allocations(node)
    node.start(config)
    control = allocation(cluster, node, namespace, "control", cpus)
    assert isinstance(control, list) and len(control) == cpus and not holds(control), control
    return observed.present()
