import pytest

from .checks import answered, pull


@pytest.mark.behaviour("regressions/json-patch-negative-index", docs=pull(105896))
def test_json_patch_negative_index(namespace, observed):
    """A JSON patch that replaces the item at index -1 MUST replace the last one."""
    namespace.create(
        {"kind": "ServiceAccount", "metadata": {"name": "two"}, "imagePullSecrets": [{"name": "a"}, {"name": "b"}]}
    )
    patch = [{"op": "replace", "path": "/imagePullSecrets/-1", "value": {"name": "c"}}]
    reply = answered(lambda: namespace.try_patch("ServiceAccount", "two", patch, style="json"))
    assert reply.require()["imagePullSecrets"] == [{"name": "a"}, {"name": "c"}]
    observed.present()
