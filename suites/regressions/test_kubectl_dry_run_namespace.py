import pytest

from kubematrix.testing import KnownBug

from .checks import pull
from .kubectl import client_dry_run


@pytest.mark.behaviour(
    "regressions/kubectl-dry-run-namespace",
    needs=["binaries"],
    docs=pull(90502),
    known=KnownBug(
        versions="..1.18",
        symptom="printed Job has no namespace",
        reason="A dry run of kubectl create job leaves out the namespace.",
        link=pull(90502),
        measured="1.17.2, 1.17.5, 1.18.2, 1.18.4, 1.18.8",
    ),
)
def test_kubectl_dry_run_namespace(cluster, namespace, observed):
    """A client-side dry run of `kubectl create job` MUST print the namespace that it was given."""
    printed = client_dry_run(cluster, namespace, "create", "job", "once", f"--image={cluster.image}")
    assert "namespace" in printed["metadata"], "the printed Job has no namespace"
    assert printed["metadata"]["namespace"] == namespace.name
    observed.present()
