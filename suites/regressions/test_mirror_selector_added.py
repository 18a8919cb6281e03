import pytest

from kubematrix.testing import KnownBug

from .checks import comes_true, pull
from .mirroring import NO_CONTROLLER, mirrored_slice, mirrors


@pytest.mark.behaviour(
    "regressions/mirror-selector-added",
    default="1.19",
    needs=["controllers"],
    docs=pull(105997),
    known=KnownBug(
        versions="1.19.0..1.20.12, 1.21.0..1.21.6, 1.22.0..1.22.3",
        symptom="mirrored slice outlived the selector's arrival",
        reason="A mirrored EndpointSlice stays when its Service gets a selector.",
        link=pull(105997),
        measured="1.20.1, 1.20.3, 1.21.0, 1.21.2",
    ),
)
def test_mirror_selector_added(namespace, observed):
    """A Service's mirrored EndpointSlice MUST be removed once the Service gets a selector."""
    if not mirrored_slice(namespace, "manual"):
        return observed.absent(NO_CONTROLLER)
    namespace.patch("Service", "manual", {"spec": {"selector": {"app": "manual"}}})
    mirrored_slice(namespace, "control")
    removed = comes_true(
        namespace, "the mirror to be removed", lambda: mirrors(namespace, "manual"), lambda found: not found
    )
    assert removed, "the mirrored slice outlived the selector's arrival, though a later Service was mirrored"
    return observed.present()
