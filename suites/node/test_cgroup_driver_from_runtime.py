import pytest

from kubematrix.parts.own_node import own_node
from kubematrix.testing import dig

from .own import OWN_NODE, refusal


@pytest.mark.behaviour(
    "node/cgroup-driver-from-runtime",
    gate="KubeletCgroupDriverFromCRI",
    alpha="1.28",
    default="1.31",
    stable="1.34",
    needs=[*OWN_NODE["needs"], "containerd-2"],
    follows="node",
    breaking=True,
    remedy="Make each kubelet's cgroupDriver agree with its runtime's before the upgrade, as the runtime's now wins.",
    docs=["https://kubernetes.io/docs/setup/production-environment/container-runtimes/", "https://kep.k8s.io/4033"],
    seconds=10,
)
def test_cgroup_driver_from_runtime(cluster, namespace, observed):
    """A kubelet whose cgroupDriver is systemd MUST use cgroupfs instead if its runtime says so."""
    with own_node(cluster, namespace) as node:
        if how := refusal(
            node, "systemd not running on this host|dbus: .*|/run/(systemd|dbus)/.*", {"cgroupDriver": "systemd"}
        ):
            return observed.absent(f"it keeps its own setting, on a node without systemd, and {how}")
        uid = dig(namespace.start(node.pod("a"), judged=True), "metadata.uid")
        assert "received from the CRI runtime" in node.log()
        root = node.machine.path("/sys/fs/cgroup")
        assert any((root / hierarchy / f"kubepods/besteffort/pod{uid}").is_dir() for hierarchy in ("", "memory"))
    return observed.present()
