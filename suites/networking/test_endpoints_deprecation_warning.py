import pytest

from kubematrix.testing import dig

from .slices import NOWHERE

WARNING = "v1 Endpoints is deprecated in v1.33+; use discovery.k8s.io/v1 EndpointSlice"


@pytest.mark.behaviour(
    "networking/endpoints-deprecation-warning",
    default="1.33",
    docs=["https://kubernetes.io/blog/2025/04/24/endpoints-deprecation/", "https://kep.k8s.io/4974"],
)
def test_endpoints_deprecation_warning(namespace, observed):
    """Writing and reading v1 Endpoints MUST still work, with a warning that points to EndpointSlice."""
    namespace.create("networking/selectorless-service.yaml", name="manual")
    replies = [
        namespace.try_create("networking/endpoints.yaml", name="manual", address=NOWHERE),
        namespace.try_get("Endpoints", "manual"),
    ]
    assert [dig(reply.require(), "subsets[0].addresses[0].ip") for reply in replies] == [NOWHERE, NOWHERE]
    warnings = [reply.warnings for reply in replies]
    if not any("deprecated" in text for texts in warnings for text in texts):
        return observed.absent("they work, with no such warning")

    assert all(WARNING in texts for texts in warnings), warnings
    return observed.present()
