import pytest

from kubematrix.testing import KnownBug

from .checks import pull
from .kubectl import kubectl


@pytest.mark.behaviour(
    "regressions/kubectl-secret-output-panic",
    needs=["binaries"],
    docs=pull(107221),
    known=KnownBug(
        versions="1.21.0..1.21.8, 1.22.0..1.22.5, 1.23.0..1.23.1",
        symptom="kubectl crashed with panic.*nil pointer",
        reason="kubectl create secret panics on an unknown output format.",
        link=pull(107221),
        measured="1.21.0, 1.21.2, 1.22.4",
    ),
)
def test_kubectl_secret_output_panic(cluster, namespace, observed):
    """`kubectl create secret generic` MUST refuse an unknown output format before it creates anything."""
    output = kubectl(cluster, namespace, "create", "secret", "generic", "empty", "--output=unknown")
    assert output.status == 1
    assert "unable to match a printer" in output.stderr
    assert namespace.find("Secret", "empty") is None
    observed.present()
