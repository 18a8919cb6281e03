import pytest

from kubematrix.testing import KnownBug

from .checks import pull
from .kubectl import kubectl, succeeded


@pytest.mark.behaviour(
    "regressions/kubectl-describe-ingress-panic",
    default="1.19",
    needs=["binaries"],
    docs=pull(100541),
    known=KnownBug(
        versions="1.19.0..1.19.9, 1.20.0..1.20.5",
        symptom="kubectl crashed with panic.*nil pointer",
        reason="kubectl describe panics on an Ingress backend with no apiGroup.",
        link=pull(100541),
        measured="1.20.3",
    ),
)
def test_kubectl_describe_ingress_panic(cluster, namespace, observed):
    """`kubectl describe` MUST show an Ingress whose backend is a resource of the core group."""
    backend = {"resource": {"kind": "ConfigMap", "name": "static-pages"}}
    # The field was renamed in v1, and each version drops the name that it doesn't know.
    reply = namespace.try_create(
        {"kind": "Ingress", "metadata": {"name": "pages"}, "spec": {"backend": backend, "defaultBackend": backend}}
    )
    if reply.refused("spec.backend.serviceName") or reply.refused("spec.backend.resource", "not supported"):
        return observed.absent("a backend must be a Service")
    reply.require()
    assert "static-pages" in succeeded(kubectl(cluster, namespace, "describe", "ingress", "pages"))
    return observed.present()
