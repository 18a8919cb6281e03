from datetime import datetime

import pytest

from kubematrix.testing import dig

from . import kubelet
from .windows import START_SECONDS, windows_nodes, windows_pod

LIMIT_CORES = 0.2


@pytest.mark.behaviour(
    "node/windows-cpu-and-stats",
    needs=["windows"],
    follows="node",
    docs=["https://kubernetes.io/docs/concepts/configuration/windows-resource-management/"],
    seconds=60,
    unverified="It has never run, for lack of a Windows node.",
)
def test_windows_cpu_and_stats(cluster, namespace, observed):
    """On Windows, a CPU limit MUST hold its container within half of it, and the kubelet MUST report imageFs.

    The control is the same busy loop with no limit.
    """
    node = windows_nodes(cluster)[0]
    assert dig(kubelet.summary(cluster, node["metadata"]["name"]), "node.runtime.imageFs.capacityBytes", 0) > 0

    def cores_used(name, resources):
        namespace.create(windows_pod(namespace, name, node, "while :; do :; done", container={"resources": resources}))
        pod = namespace.wait_ready(name, seconds=START_SECONDS)

        def sample():
            cpu = kubelet.container_stats(cluster, pod).get("cpu", {})
            used = cpu.get("usageCoreNanoSeconds")
            return used and (datetime.fromisoformat(cpu["time"]).timestamp(), used / 1e9)

        first = cluster.until(f"the CPU time of {name}", sample)
        last = cluster.until("a sample 20 s later", sample, lambda found: found and found[0] >= first[0] + 20)
        namespace.delete("Pod", name)
        return (last[1] - first[1]) / (last[0] - first[0])

    limited = cores_used("limited", {"limits": {"cpu": str(LIMIT_CORES)}})
    control = cores_used("control", {})
    observed.note(f"the loop used {limited:.2f} cores with the limit, and {control:.2f} without")
    assert limited < 1.5 * LIMIT_CORES
    if control < 2 * LIMIT_CORES:
        pytest.skip("needs a Windows node with CPU to spare: even the loop without a limit got little")
    assert limited > 0.5 * LIMIT_CORES, "the limited container was starved"
    return observed.present()
