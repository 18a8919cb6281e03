import pytest

from kubematrix.testing import dig

from .ingresses import V1

PORT = "spec.defaultBackend.service.port"


def ingress(port):
    # With a class that nobody serves, as a default backend would take all of a controller's stray requests.
    spec = {"ingressClassName": "kubematrix-none", "defaultBackend": {"service": {"name": "web", "port": port}}}
    return {"apiVersion": V1, "kind": "Ingress", "metadata": {"name": "web"}, "spec": spec}


@pytest.mark.behaviour(
    "networking/ingress-port-atomic",
    default="1.31",
    docs="https://kubernetes.io/docs/reference/using-api/server-side-apply/#merge-strategy",
    breaking=True,
    remedy="Let one field manager own the port of an Ingress's backend.",
)
def test_ingress_port_atomic(namespace, observed):
    """Server-side apply MUST take an Ingress backend's port whole: a name conflicts with, or replaces, a number."""
    if not namespace.serves(f"{V1}/Ingress"):
        return observed.absent("there is no Ingress of v1, and an older backend's port is a single value")
    namespace.try_apply(ingress({"number": 80}), manager="first").require()
    polite, forced = (
        namespace.try_apply(ingress({"name": "http"}), manager="second", force=force) for force in (False, True)
    )
    if all(reply.refused("spec.defaultBackend", "both port name & port number") for reply in (polite, forced)):
        return observed.absent("the two are merged, and refused for having both")
    assert polite.status == 409 and PORT in polite.message, polite
    assert dig(forced.require(), PORT) == {"name": "http"}
    return observed.present()
