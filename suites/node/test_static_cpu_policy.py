import os

import pytest

from .own import OWN_NODE, lacks
from .processors import DOCS, NO_SUCH_OPTION, STATIC, forget_allocations
from .topology import cpu_set, pinned_cpus

QUOTA = "cat /sys/fs/cgroup/cpu.max 2>/dev/null || cat /sys/fs/cgroup/cpu/cpu.cfs_quota_us"


def host_cpus():
    cpus = os.sched_getaffinity(0)
    if not 2 <= len(cpus) == os.cpu_count():
        pytest.skip("needs a host with two CPUs or more, and the use of all of them")
    return cpus


@pytest.mark.behaviour(
    "node/exclusive-cpus-no-quota",
    gate="DisableCPUQuotaWithExclusiveCPUs",
    default="1.33",
    **OWN_NODE,
    breaking=True,
    remedy="Have programs that size their thread pools by the CPU quota read their CPU set, in Guaranteed pods with "
    "whole CPUs under the static policy.",
    docs=DOCS,
    seconds=10,
)
def test_exclusive_cpus_no_quota(node, namespace, observed):
    """A container that has CPUs to itself MUST have no CPU quota. A Burstable one with the same limit keeps its."""
    host_cpus()
    node.start(STATIC)
    limits = {"cpu": "1", "memory": "32Mi"}
    for name, requests in {"exclusive": limits, "burstable": {"cpu": "0"}}.items():
        namespace.start(node.pod(name, container={"resources": {"limits": limits, "requests": requests}}))
    assert pinned_cpus(namespace, "exclusive", 1) != {0}
    quota, control = (namespace.exec(name, QUOTA).stdout.split()[0] for name in ("exclusive", "burstable"))
    assert control == "100000"
    if quota == control:
        return observed.absent("it has the quota of its limit")
    assert quota in ("max", "-1")
    return observed.present()


@pytest.mark.behaviour(
    "node/strict-cpu-reservation",
    default="1.33",
    stable="1.35",
    **OWN_NODE,
    docs=[DOCS, "https://kep.k8s.io/4540"],
    seconds=10,
)
def test_strict_cpu_reservation(node, namespace, observed):
    """With the option strict-cpu-reservation, a BestEffort container MUST be kept off the reserved CPUs."""

    def cpus_of(name):
        namespace.start(node.pod(name))
        return cpu_set(namespace.exec(name, "grep Cpus_allowed_list /proc/1/status").stdout.split()[1])

    cpus, key = host_cpus(), "cpuManagerPolicyOptions"
    if why := lacks(node, key, NO_SUCH_OPTION, STATIC | {key: {"strict-cpu-reservation": "true"}}):
        return observed.absent(why)
    assert cpus_of("subject") == cpus - {0}
    forget_allocations(node)
    node.start(STATIC)
    assert cpus_of("control") == cpus
    return observed.present()
