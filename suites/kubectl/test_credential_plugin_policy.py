import json

import pytest

from kubematrix.parts.https import https_server

from .files import home_with_kuberc, kubeconfig, script

CREDENTIAL = {"apiVersion": "client.authentication.k8s.io/v1beta1", "kind": "ExecCredential", "status": {"token": "a"}}


@pytest.mark.behaviour(
    "kubectl/credential-plugin-policy", default="1.35", needs="binaries", docs="https://kep.k8s.io/3104", seconds=3
)
def test_credential_plugin_policy(cluster, observed, tmp_path):
    """kubectl MUST NOT run a credential plugin that kuberc's policy denies, or that its allowlist lacks."""
    trace = tmp_path / "plugin.ran"
    plugin = script(tmp_path / "plugin", f": > \"$0.ran\"; echo '{json.dumps(CREDENTIAL)}'")
    other = script(tmp_path / "other", "true")

    def runs(policy, refusal=None, **more):
        trace.unlink(missing_ok=True)
        env = home_with_kuberc(tmp_path, credentialPluginPolicy=policy, **more)
        output = cluster.run("kubectl", "get", "--raw=/a", env=env | {"KUBECONFIG": str(tmp_path / "config")})
        assert output.ok if trace.exists() else refusal and refusal in output.stderr, output
        return trace.exists()

    with https_server(cluster.local_machine(), lambda path, sent: {}) as server:
        kubeconfig(tmp_path / "config", server, {"exec": {"apiVersion": CREDENTIAL["apiVersion"], "command": plugin}})
        assert runs("AllowAll")
        if runs("DenyAll", "not allowed"):
            return observed.absent("the plugin runs")
        # The key was renamed when the command `kuberc` left alpha.
        key = "command" if cluster.run("kubectl", "kuberc", "--help").ok else "name"
        assert not runs("Allowlist", "not permitted", credentialPluginAllowlist=[{key: other}])
        assert runs("Allowlist", credentialPluginAllowlist=[{key: other}, {key: plugin}])
    return observed.present()
