import pytest

from .checks import pull


@pytest.mark.behaviour("regressions/cache-control-header", docs=pull(90468))
def test_cache_control_header(namespace, observed):
    """The API server MUST tell caches not to share or reuse its replies."""
    reply = namespace.try_get("Namespace", namespace.name)
    reply.require()
    assert "Cache-Control" in reply.headers, "the reply has no Cache-Control header"
    assert reply.headers["Cache-Control"] == "no-cache, private"
    observed.present()
