import pytest

from kubematrix.testing import dig

from .checks import pull
from .mirroring import NO_CONTROLLER, mirrored_slice

LAST_APPLIED = "kubectl.kubernetes.io/last-applied-configuration"


@pytest.mark.behaviour("regressions/mirror-last-applied", default="1.19", needs=["controllers"], docs=pull(102731))
def test_mirror_last_applied(namespace, observed):
    """kubectl's record of the Endpoints that it applied MUST NOT be copied to their mirrored EndpointSlice."""
    mirror = mirrored_slice(namespace, "manual", {LAST_APPLIED: '{"kind": "Endpoints"}'})
    if not mirror:
        return observed.absent(NO_CONTROLLER)
    assert LAST_APPLIED not in dig(mirror, "metadata.annotations", {}), "the last-applied annotation was mirrored"
    return observed.present()
