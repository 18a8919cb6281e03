import pytest

from kubematrix.testing import KnownBug

from .checks import pull
from .kubectl import kubectl
from .workloads import deployment


@pytest.mark.behaviour(
    "regressions/kubectl-history-missing-panic",
    needs=["binaries", "controllers"],
    docs=pull(130503),
    known=KnownBug(
        versions="1.26.0..1.33.0",
        symptom="kubectl crashed with panic",
        reason="kubectl rollout history panics when it prints a revision that doesn't exist.",
        link=pull(130503),
        measured="1.29.4, 1.30.3, 1.32.2",
    ),
)
def test_kubectl_history_missing_panic(cluster, namespace, observed):
    """`kubectl rollout history` MUST NOT crash when it is to print a revision that doesn't exist as JSON."""
    namespace.create(deployment(namespace, "web"))
    namespace.until("the first revision", lambda: namespace.list("ReplicaSet"))
    output = kubectl(cluster, namespace, "rollout", "history", "deployment/web", "--revision=9", "--output=json")
    assert output.status == 1
    assert "unable to find the specified revision" in output.stderr
    observed.present()
