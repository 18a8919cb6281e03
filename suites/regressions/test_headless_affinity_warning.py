import pytest

from kubematrix.testing import KnownBug

from .checks import pull


@pytest.mark.behaviour(
    "regressions/headless-affinity-warning",
    docs=pull(134133),
    known=KnownBug(
        versions="1.34.0..1.34.1",
        symptom="warned about session affinity",
        reason="Every headless Service draws a warning about a session affinity that it didn't set.",
        link=pull(134133),
        measured="1.34.0",
    ),
)
def test_headless_affinity_warning(namespace, observed):
    """A headless Service that sets no session affinity MUST NOT draw a warning about it."""
    reply = namespace.try_create("service.yaml", name="headless", cluster_ip="None")
    reply.require()
    about_affinity = [warning for warning in reply.warnings if "affinity" in warning.lower()]
    assert not about_affinity, f"warned about session affinity: {about_affinity}"
    observed.present()
