import pytest

from .checks import pull
from .kubectl import kubectl
from .workloads import deployment


@pytest.mark.behaviour(
    "regressions/kubectl-history-missing-panic", needs=["binaries", "controllers"], docs=pull(130503)
)
def test_kubectl_history_missing_panic(cluster, namespace, observed):
    """`kubectl rollout history` MUST NOT crash when it is to print a revision that doesn't exist as JSON."""
    namespace.create(deployment(namespace, "web"))
    namespace.until("the first revision", lambda: namespace.list("ReplicaSet"))
    output = kubectl(cluster, namespace, "rollout", "history", "deployment/web", "--revision=9", "--output=json")
    assert output.status == 1
    assert "unable to find the specified revision" in output.stderr
    observed.present()
