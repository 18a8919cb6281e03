import pytest

from kubematrix.testing import KnownBug, dig

from .checks import pull
from .mirroring import NO_CONTROLLER, mirrored_slice


@pytest.mark.behaviour(
    "regressions/mirror-not-ready",
    default="1.19",
    needs=["controllers"],
    docs=pull(102683),
    known=KnownBug(
        versions="1.19.0..1.20.7, 1.21.0..1.21.1",
        symptom="not ready was mirrored as ready",
        reason="Addresses that are not ready are mirrored as ready, and so get traffic.",
        link=pull(102683),
        measured="1.20.1, 1.20.3, 1.21.0",
    ),
)
def test_mirror_not_ready(namespace, observed):
    """An address that Endpoints list as not ready MUST be mirrored as not ready."""
    mirror = mirrored_slice(namespace, "manual")
    if not mirror:
        return observed.absent(NO_CONTROLLER)
    ready = {endpoint["addresses"][0]: dig(endpoint, "conditions.ready") for endpoint in mirror["endpoints"]}
    assert ready.get("192.0.2.2") is not True, "the address that is not ready was mirrored as ready"
    assert ready == {"192.0.2.1": True, "192.0.2.2": False}
    return observed.present()
