import pytest

from .checks import pull
from .kubectl import kubectl


@pytest.mark.behaviour("regressions/kubectl-secret-output-panic", needs=["binaries"], docs=pull(107221))
def test_kubectl_secret_output_panic(cluster, namespace, observed):
    """`kubectl create secret generic` MUST refuse an unknown output format before it creates anything."""
    output = kubectl(cluster, namespace, "create", "secret", "generic", "empty", "--output=unknown")
    assert output.status == 1
    assert "unable to match a printer" in output.stderr
    assert namespace.find("Secret", "empty") is None
    observed.present()
