import json

import pytest

from kubematrix.testing import Gates

from .git_repo import DISABLED, mount_failure

GATE = "GitRepoVolumeDriver"


@pytest.mark.behaviour(
    "storage/git-repo-locked-off",
    default="1.36",
    needs=["binaries", "node", "cluster-changes"],
    follows="both",
    breaking=True,
    affects=Gates((GATE,), True),
    remedy="Remove the gate from the kubelets' settings, and clone in an init container instead of a gitRepo volume.",
    docs="https://kep.k8s.io/5040",
    seconds=5,
)
def test_git_repo_locked_off(cluster, namespace, observed, tmp_path):
    """The kubelet MUST refuse to start with GitRepoVolumeDriver turned on, so that no gitRepo volume can be mounted.

    Its file has an invalid port too, so no kubelet ever starts.
    """

    def try_gate(value):
        config = {"apiVersion": "kubelet.config.k8s.io/v1beta1", "kind": "KubeletConfiguration"}
        config["featureGates"] = {GATE: value}
        (tmp_path / "kubelet.json").write_text(json.dumps(config | {"healthzPort": -1}))
        output = cluster.run("kubelet", f"--config={tmp_path / 'kubelet.json'}")
        assert not output.ok, output
        return config, output.stderr

    subject, said = try_gate(True)
    locked, unknown = (
        f"{GATE} to true, feature is locked to false" in said,
        f"unrecognized feature gate: {GATE}" in said,
    )
    if not locked and not unknown:
        assert "healthzport" in said.lower(), said
        return observed.absent("the gate can be turned on")
    _, failure = mount_failure(namespace)
    if unknown and "git clone" in failure:
        return observed.absent("there is no gate yet, and the kubelet runs git")
    assert DISABLED in failure
    control, said = try_gate(False)
    assert unknown or "healthzport" in said.lower(), said
    observed.affected(subject, control=control)
    return observed.present()
