import pytest

from kubematrix.testing import dig

from .checks import pull
from .custom_resources import define, widget, with_spec

SCALE = {"specReplicasPath": ".spec.replicas", "statusReplicasPath": ".status.replicas"}


@pytest.mark.behaviour("regressions/crd-scale-default", needs=["cluster-changes"], seconds=4, docs=pull(90019))
def test_crd_scale_default(namespace, observed):
    """A custom resource with a scale subresource MUST take its replicas from the schema's default."""
    kind = define(namespace, with_spec(replicas={"type": "integer", "default": 1}), subresources={"scale": SCALE})
    reply = namespace.try_create(widget(namespace, "plain", spec={}))
    assert "float64" not in reply.message, f"the default was read as a float: {reply}"
    reply.require()
    assert dig(namespace.get(kind, "plain", subresource="scale"), "spec.replicas") == 1
    observed.present()
