import pytest

from kubematrix.parts.https import https_server
from kubematrix.testing import ObjectsWith

from .files import kubeconfig, script


@pytest.mark.behaviour(
    "kubectl/cloud-auth-providers-removed",
    default="1.26",
    needs="binaries",
    breaking=True,
    affects=ObjectsWith("users[].user.auth-provider.name", "gcp|azure", kind="Config"),
    harm="may-stop",  # kubectl is not upgraded along with the cluster
    remedy="Have the kubeconfig written again for the vendor's credential plugin: gke-gcloud-auth-plugin or kubelogin.",
    docs="https://kep.k8s.io/541",
)
def test_cloud_auth_providers_removed(cluster, observed, tmp_path):
    """kubectl MUST refuse a kubeconfig whose auth-provider is gcp or azure."""
    token = """echo '{"access_token": "a", "token_expiry": "2100-01-01T00:00:00Z"}'"""
    # So that neither turns to its cloud: gcp asks a script for the token, and azure, with no tenant, can't begin.
    providers = {"gcp": {"cmd-path": script(tmp_path / "token", token)}, "azure": {}}

    def attempt(user):
        config = kubeconfig(tmp_path / "config", server, user)
        return config, cluster.run("kubectl", "get", "--raw=/a", env={"KUBECONFIG": str(tmp_path / "config")})

    with https_server(cluster.local_machine(), lambda path, sent: {}) as server:
        control, output = attempt({"token": "a"})
        assert output.ok, output
        for name, config in providers.items():
            subject, output = attempt({"auth-provider": {"name": name, "config": config}})
            if name == "gcp" and output.ok:
                return observed.absent("gcp works")
            assert not output.ok and f"{name} auth plugin has been removed" in output.stderr, output
            observed.affected(subject, control=control)
    return observed.present()
