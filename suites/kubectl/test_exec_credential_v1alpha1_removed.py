import json

import pytest

from kubematrix.testing import ObjectsWith


@pytest.mark.behaviour(
    "kubectl/exec-credential-v1alpha1-removed",
    default="1.24",
    needs=["binaries", "machines"],
    breaking=True,
    affects=ObjectsWith("users[].user.exec.apiVersion", r"client\.authentication\.k8s\.io/v1alpha1", kind="Config"),
    harm="may-stop",  # kubectl is not upgraded along with the cluster
    remedy="Update the credential plugin, and have it write the kubeconfig again.",
    docs="https://kep.k8s.io/541",
)
def test_exec_credential_v1alpha1_removed(cluster, observed, kubectl, tmp_path):
    """kubectl MUST refuse a kubeconfig whose credential plugin speaks v1alpha1, and never run that plugin."""

    def attempt(version):
        api_version, trace = f"client.authentication.k8s.io/{version}", tmp_path / version
        answer = {"apiVersion": api_version, "kind": "ExecCredential", "status": {"token": "none"}}
        script = f": > {trace.name}; echo '{json.dumps(answer)}'"
        plugin = {"apiVersion": api_version, "command": "/bin/sh", "args": ["-c", f'cd "$0"; {script}', str(tmp_path)]}
        config = {
            "apiVersion": "v1",
            "kind": "Config",
            "clusters": [
                {"name": "a", "cluster": {"server": cluster.api.endpoint.server, "insecure-skip-tls-verify": True}}
            ],
            "users": [{"name": "a", "user": {"exec": plugin}}],
            "contexts": [{"name": "a", "context": {"cluster": "a", "user": "a"}}],
            "current-context": "a",
        }
        (tmp_path / "config").write_text(json.dumps(config))
        output = kubectl("get", "--raw=/version", env={"KUBECONFIG": str(tmp_path / "config")})
        return config, output, trace.exists()

    control, output, has_run = attempt("v1beta1")
    assert has_run, output
    subject, output, has_run = attempt("v1alpha1")
    if has_run:
        return observed.absent("the plugin runs")
    assert "invalid apiVersion" in output.stderr, output
    observed.affected(subject, control=control)
    return observed.present()
