import pytest

from .checks import pull
from .kubectl import kubectl, succeeded


@pytest.mark.behaviour(
    "regressions/kubectl-wait-create-selector", default="1.31", needs=["binaries"], seconds=3, docs=pull(128662)
)
def test_kubectl_wait_create_selector(cluster, namespace, observed):
    """`kubectl wait --for=create` with a selector MUST wait while nothing matches."""

    def wait(seconds):
        return kubectl(
            cluster, namespace, "wait", "--for=create", "configmap", "--selector=app=late", f"--timeout={seconds}s"
        )

    early = wait(2)
    if "unrecognized condition" in early.stderr:
        return observed.absent("--for=create is unknown")
    assert "no matching resources found" not in early.stderr, "kubectl gave up at once because nothing matched"
    assert "timed out" in early.stderr
    namespace.create({"kind": "ConfigMap", "metadata": {"name": "late", "labels": {"app": "late"}}})
    assert "configmap/late" in succeeded(wait(30))
    return observed.present()
