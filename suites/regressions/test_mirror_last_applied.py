import pytest

from kubematrix.testing import KnownBug, dig

from .checks import pull
from .mirroring import NO_CONTROLLER, mirrored_slice

LAST_APPLIED = "kubectl.kubernetes.io/last-applied-configuration"


@pytest.mark.behaviour(
    "regressions/mirror-last-applied",
    default="1.19",
    needs=["controllers"],
    docs=pull(102731),
    known=KnownBug(
        versions="1.19.10..1.19.16, 1.20.6..1.21",
        symptom="last-applied annotation was mirrored",
        reason="kubectl's last-applied annotation is copied from Endpoints to their EndpointSlices.",
        link=pull(102731),
        measured="1.21.0, 1.21.2",
    ),
)
def test_mirror_last_applied(namespace, observed):
    """kubectl's record of the Endpoints that it applied MUST NOT be copied to their mirrored EndpointSlice."""
    mirror = mirrored_slice(namespace, "manual", {LAST_APPLIED: '{"kind": "Endpoints"}'})
    if not mirror:
        return observed.absent(NO_CONTROLLER)
    assert LAST_APPLIED not in dig(mirror, "metadata.annotations", {}), "the last-applied annotation was mirrored"
    return observed.present()
