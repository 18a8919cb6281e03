import pytest

from kubematrix.testing import KnownBug

from .checks import pull
from .kubectl import kubectl, succeeded


@pytest.mark.behaviour(
    "regressions/kubectl-wait-create-selector",
    default="1.31",
    needs=["binaries"],
    seconds=3,
    docs=pull(128662),
    known=KnownBug(
        versions="1.31..1.32",
        symptom="gave up at once",
        reason="kubectl wait --for=create doesn't wait when it is given a selector.",
        link=pull(128662),
        measured="1.32.2",
    ),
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
