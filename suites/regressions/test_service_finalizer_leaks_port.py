import pytest

from kubematrix.testing import KnownBug, dig

from .checks import pull


@pytest.mark.behaviour(
    "regressions/service-finalizer-leaks-port",
    docs=pull(120623),
    known=KnownBug(
        versions="1.23.0..1.25.14, 1.26.0..1.26.9, 1.27.0..1.27.6, 1.28.0..1.28.2",
        symptom="deleted Service still holds its port",
        reason="A Service whose last finalizer goes through the status subresource keeps its address and ports.",
        link=pull(120623),
        measured="1.23.5, 1.23.6, 1.24.3, 1.25.3",
    ),
)
def test_service_finalizer_leaks_port(namespace, observed):
    """A Service's node port MUST be free again once its last finalizer is removed through the status subresource."""

    def service(name, finalizers, **port):
        return {
            "kind": "Service",
            "metadata": {"name": name, "finalizers": finalizers},
            "spec": {"type": "NodePort", "ports": [{"port": 80, **port}]},
        }

    port = dig(namespace.create(service("old", ["example.com/hold"])), "spec.ports[0].nodePort")
    namespace.delete("Service", "old")
    namespace.patch("Service", "old", {"metadata": {"finalizers": None}}, subresource="status")
    namespace.wait_gone("Service", "old")
    reply = namespace.try_create(service("new", [], nodePort=port))
    assert not reply.refused("spec.ports[0].nodePort", "already allocated"), "the deleted Service still holds its port"
    reply.require()
    observed.present()
