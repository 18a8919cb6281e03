import pytest

from kubematrix.testing import KnownBug

from .checks import pull
from .kubectl import client_dry_run


@pytest.mark.behaviour(
    "regressions/kubectl-service-namespace",
    needs=["binaries"],
    docs=pull(101005),
    known=KnownBug(
        versions="1.20.0..1.20.6, 1.21.0",
        symptom="printed Service has no namespace",
        reason="A dry run of kubectl create service leaves out the namespace.",
        link=pull(101005),
        measured="1.20.3, 1.21.0",
    ),
)
def test_kubectl_service_namespace(cluster, namespace, observed):
    """A client-side dry run of `kubectl create service` MUST print the namespace that it was given."""
    printed = client_dry_run(cluster, namespace, "create", "service", "clusterip", "web", "--tcp=80")
    assert "namespace" in printed["metadata"], "the printed Service has no namespace"
    assert printed["metadata"]["namespace"] == namespace.name
    observed.present()
