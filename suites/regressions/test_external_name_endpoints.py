import pytest

from kubematrix.testing import KnownBug

from .checks import pull


@pytest.mark.behaviour(
    "regressions/external-name-endpoints",
    needs=["controllers"],
    docs=pull(114814),
    known=KnownBug(
        versions="..1.26",
        symptom="ExternalName Service got Endpoints",
        reason="The endpoints controller acts on the selector of an ExternalName Service.",
        link=pull(114814),
        measured="1.17.2, 1.17.5, 1.18.2, 1.18.4, 1.18.8, 1.20.1, 1.20.3, 1.21.0, 1.21.2, 1.22.4, 1.23.5, 1.23.6, "
        "1.24.3, 1.25.3",
    ),
)
def test_external_name_endpoints(namespace, observed):
    """An ExternalName Service MUST NOT get Endpoints, even if it has a selector."""
    spec = {"type": "ExternalName", "externalName": "example.com", "selector": {"app": "alias"}}
    namespace.create({"kind": "Service", "metadata": {"name": "alias"}, "spec": spec})
    # The controller has several workers, so one control could overtake the Service. Three in a row hardly can.
    for name in ("control-1", "control-2", "control-3"):
        namespace.create("service.yaml", name=name, cluster_ip="None")
        namespace.wait("Endpoints", name)
    assert namespace.find("Endpoints", "alias") is None, "the ExternalName Service got Endpoints"
    observed.present()
