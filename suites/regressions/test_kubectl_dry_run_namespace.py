import pytest

from .checks import pull
from .kubectl import client_dry_run


@pytest.mark.behaviour("regressions/kubectl-dry-run-namespace", needs=["binaries"], docs=pull(90502))
def test_kubectl_dry_run_namespace(cluster, namespace, observed):
    """A client-side dry run of `kubectl create job` MUST print the namespace that it was given."""
    printed = client_dry_run(cluster, namespace, "create", "job", "once", f"--image={cluster.image}")
    assert "namespace" in printed["metadata"], "the printed Job has no namespace"
    assert printed["metadata"]["namespace"] == namespace.name
    observed.present()
