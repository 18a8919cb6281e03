import pytest

from kubematrix.testing import KnownBug

from .checks import pull


@pytest.mark.behaviour(
    "regressions/cache-control-header",
    docs=pull(90468),
    known=KnownBug(
        versions="1.17.0..1.17.5, 1.18.0..1.18.2",
        symptom="no Cache-Control header",
        reason="The API server's replies lost their Cache-Control header.",
        link=pull(90468),
        measured="1.17.2, 1.17.5, 1.18.2",
    ),
)
def test_cache_control_header(namespace, observed):
    """The API server MUST tell caches not to share or reuse its replies."""
    reply = namespace.try_get("Namespace", namespace.name)
    reply.require()
    assert "Cache-Control" in reply.headers, "the reply has no Cache-Control header"
    assert reply.headers["Cache-Control"] == "no-cache, private"
    observed.present()
