import json

import pytest


@pytest.mark.behaviour(
    "node/cgroup-v1-refused",
    default="1.35",
    needs=["binaries", "cgroup-v1"],
    follows="control-plane",
    apart=True,
    breaking=True,
    remedy="Move every node whose kubelet_cgroup_version is 1 to cgroup v2. "
    "Or set failCgroupV1: false in its kubelet's configuration before the upgrade.",
    docs=["https://kubernetes.io/docs/concepts/architecture/cgroups/", "https://kep.k8s.io/5573"],
    seconds=2,
)
def test_cgroup_v1_refused(cluster, observed, tmp_path):
    """The kubelet MUST refuse to start on cgroup v1, unless its configuration has failCgroupV1: false.

    The file has an invalid port too, so no kubelet ever starts, and its list of errors is seen on both sides.
    """

    def is_refused(**settings):
        head = {"apiVersion": "kubelet.config.k8s.io/v1beta1", "kind": "KubeletConfiguration", "healthzPort": -1}
        (tmp_path / "kubelet.json").write_text(json.dumps(head | settings))
        output = cluster.run("kubelet", f"--config={tmp_path / 'kubelet.json'}")
        assert not output.ok and "healthzport" in output.stderr.lower(), output
        return "configured to not run on a host using cgroup v1" in output.stderr

    if not is_refused():
        return observed.absent("the kubelet has no complaint about it")
    assert not is_refused(failCgroupV1=False), "the setting doesn't help"
    return observed.present()
