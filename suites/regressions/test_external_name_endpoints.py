import pytest

from .checks import pull


@pytest.mark.behaviour("regressions/external-name-endpoints", needs=["controllers"], docs=pull(114814))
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
