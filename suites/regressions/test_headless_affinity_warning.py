import pytest

from .checks import pull


@pytest.mark.behaviour("regressions/headless-affinity-warning", docs=pull(134133))
def test_headless_affinity_warning(namespace, observed):
    """A headless Service that sets no session affinity MUST NOT draw a warning about it."""
    reply = namespace.try_create("service.yaml", name="headless", cluster_ip="None")
    reply.require()
    about_affinity = [warning for warning in reply.warnings if "affinity" in warning.lower()]
    assert not about_affinity, f"warned about session affinity: {about_affinity}"
    observed.present()
