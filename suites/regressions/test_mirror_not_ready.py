import pytest

from kubematrix.testing import dig

from .checks import pull
from .mirroring import NO_CONTROLLER, mirrored_slice


@pytest.mark.behaviour("regressions/mirror-not-ready", default="1.19", needs=["controllers"], docs=pull(102683))
def test_mirror_not_ready(namespace, observed):
    """An address that Endpoints list as not ready MUST be mirrored as not ready."""
    mirror = mirrored_slice(namespace, "manual")
    if not mirror:
        return observed.absent(NO_CONTROLLER)
    ready = {endpoint["addresses"][0]: dig(endpoint, "conditions.ready") for endpoint in mirror["endpoints"]}
    assert ready.get("192.0.2.2") is not True, "the address that is not ready was mirrored as ready"
    assert ready == {"192.0.2.1": True, "192.0.2.2": False}
    return observed.present()
