import pytest

from ..samples import SELECTED, thing


@pytest.mark.behaviour(
    "networking/endpoints-managed-by",
    default="1.33",
    needs="controllers",
    breaking=True,
    remedy="Ignore the new label in programs that expect an Endpoints object's labels to equal its Service's.",
    docs="https://kep.k8s.io/4974",
)
def test_endpoints_managed_by(namespace, observed):
    """The Endpoints of a Service with a selector MUST have a label that names their controller."""
    namespace.create(
        thing("Service", None, {"labels": {"own": "a"}}, spec={"selector": SELECTED, "ports": [{"port": 80}]})(
            namespace, "a"
        )
    )
    labels = namespace.wait("Endpoints", "a")["metadata"]["labels"]
    assert labels["own"] == "a"
    if (manager := labels.get("endpoints.kubernetes.io/managed-by")) is None:
        return observed.absent("they have the Service's labels, and none of their own")
    assert manager == "endpoint-controller"
    return observed.present()
