import pytest

from kubematrix.testing import KnownBug

from .checks import pull
from .kubectl import kubectl


@pytest.mark.behaviour(
    "regressions/kubectl-configmap-silent-failure",
    needs=["binaries"],
    docs=pull(101780),
    known=KnownBug(
        versions="1.21",
        symptom="made nothing, yet ended with status 0",
        reason="kubectl create configmap swallows its errors.",
        link=pull(101780),
        measured="1.21.0, 1.21.2",
    ),
)
def test_kubectl_configmap_silent_failure(cluster, namespace, observed):
    """`kubectl create configmap` MUST fail when its file is missing."""
    output = kubectl(cluster, namespace, "create", "configmap", "settings", "--from-file=missing.conf")
    assert namespace.find("ConfigMap", "settings") is None
    assert not output.ok, "kubectl made nothing, yet ended with status 0"
    assert "missing.conf" in output.stderr
    observed.present()
