import pytest

from kubematrix.testing import KnownBug

from .checks import answered, pull


@pytest.mark.behaviour(
    "regressions/json-patch-negative-index",
    docs=pull(105896),
    known=KnownBug(
        versions="..1.22",
        symptom="closed the connection with no reply",
        reason="A JSON patch that replaces at a negative index panics.",
        link=pull(105896),
        measured="1.17.2, 1.17.5, 1.18.2, 1.18.4, 1.18.8, 1.20.1, 1.20.3, 1.21.0, 1.21.2, 1.22.4",
    ),
)
def test_json_patch_negative_index(namespace, observed):
    """A JSON patch that replaces the item at index -1 MUST replace the last one."""
    namespace.create(
        {"kind": "ServiceAccount", "metadata": {"name": "two"}, "imagePullSecrets": [{"name": "a"}, {"name": "b"}]}
    )
    patch = [{"op": "replace", "path": "/imagePullSecrets/-1", "value": {"name": "c"}}]
    reply = answered(lambda: namespace.try_patch("ServiceAccount", "two", patch, style="json"))
    assert reply.require()["imagePullSecrets"] == [{"name": "a"}, {"name": "c"}]
    observed.present()
