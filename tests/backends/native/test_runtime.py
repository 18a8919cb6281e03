import tomllib
from pathlib import Path

import pytest

from kubematrix.backends import kernel
from kubematrix.backends.native.runtime import Runtime
from kubematrix.model.versions import Version

AWKWARD = Path('/a "folder" {with}\\ é')


def plugins(release):
    return tomllib.loads(Runtime(Version.parse(release)).config(AWKWARD, AWKWARD))["plugins"]


@pytest.mark.parametrize(("release", "major"), [("1.17.17", 1), ("1.29.4", 1), ("1.30.0", 2), ("1.38.0", 2)])
def test_a_node_gets_containerd_2_where_that_supports_its_release(release, major):
    assert Runtime(Version.parse(release)).major == major


def test_containerd_2_names_the_cgroup_driver_for_the_kubelet():
    runtime = plugins("1.38.0")["io.containerd.cri.v1.runtime"]
    assert runtime["containerd"]["runtimes"]["runc"]["options"] == {"SystemdCgroup": False}


def test_any_folder_can_hold_the_network_plugins():
    assert plugins("1.29.4")["io.containerd.grpc.v1.cri"]["cni"] == {"bin_dir": str(AWKWARD), "conf_dir": str(AWKWARD)}
    assert plugins("1.34.3")["io.containerd.cri.v1.runtime"]["cni"]["bin_dirs"] == [str(AWKWARD)]


@pytest.mark.parametrize(
    ("version", "enough"), [("5.15.0-91-generic", False), ("6.2.16", False), ("6.3.0", True), ("6.12.9+deb13", True)]
)
def test_user_namespaces_take_linux_6_3_on_every_node(version, enough):
    nodes = [{"status": {"nodeInfo": {"kernelVersion": found}}} for found in ("7.0.1", version)]
    reason = kernel.runtime_lacks(nodes).get("user-namespaces")
    assert reason is None if enough else version in reason
