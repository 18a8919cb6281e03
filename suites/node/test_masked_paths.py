import json

import pytest

from kubematrix.testing import dig

POWERCAP = "/sys/devices/virtual/powercap"
BUNDLES = "/run/containerd/io.containerd.runtime.v2.task/k8s.io"


@pytest.mark.behaviour(
    "node/interrupts-masked",
    default="1.34",
    backported=("1.31.13", "1.32.9", "1.33.5"),
    needs="node",
    follows="node",
    breaking=True,
    remedy="Give containers that read /proc/interrupts or a CPU's thermal_throttle a hostPath volume.",
    seconds=4,
)
def test_interrupts_masked(namespace, observed):
    """/proc/interrupts MUST be empty in a plain container. /proc/stat is the control."""
    namespace.create(namespace.pod("a", "head -n1 /proc/stat; head -n1 /proc/interrupts"))
    control, *table = namespace.output_of("a").splitlines()
    assert control.startswith("cpu ")
    if table and "CPU0" in table[0]:
        return observed.absent("it has the host's table")
    assert table == []
    return observed.present()


@pytest.mark.behaviour(
    "node/powercap-masked",
    default="1.31",
    backported=("1.30.3",),
    needs=["node", "machines"],
    follows="node",
    breaking=True,
    remedy=f"Give power meters that read {POWERCAP} the host's /sys as a volume.",
    seconds=4,
)
def test_powercap_masked(cluster, namespace, observed):
    """The kubelet MUST have /sys/devices/virtual/powercap masked in a plain container.

    Few virtual machines have that folder, so the runtime's record of the container is read too.
    """
    pod = namespace.start(namespace.pod("a"))
    container = dig(pod, "status.containerStatuses[0].containerID").partition("://")[2]
    record = cluster.machine(pod["spec"]["nodeName"]).path(f"{BUNDLES}/{container}/config.json")
    masked = json.loads(record.read_text())["linux"]["maskedPaths"]
    observed.note("the masked paths", masked)
    assert "/sys/firmware" in masked
    if POWERCAP not in masked:
        return observed.absent("it is not among the masked paths")
    assert namespace.exec("a", ["ls", POWERCAP]).stdout == ""
    return observed.present()
