import pytest

from ..samples import send, service


@pytest.mark.behaviour(
    "networking/relaxed-service-names",
    gate="RelaxedServiceNameValidation",
    alpha="1.34",
    default="1.36",
    stable="1.37",
    docs="https://kep.k8s.io/5311",
)
def test_relaxed_service_names(namespace, observed):
    """The API MUST take a Service whose name begins with a digit, and still refuse one with a dot."""
    assert send(namespace, service(clusterIP="None"), "a.b")[1].refused("metadata.name")
    reply = send(namespace, service(clusterIP="None"), "1st")[1]
    if reply.refused("metadata.name", "DNS-1035"):
        return observed.absent("a name must begin with a letter")
    reply.require()
    return observed.present()
