import pytest

from kubematrix.testing import KnownBug, dig

from .checks import pull
from .custom_resources import define, widget, with_spec

SCALE = {"specReplicasPath": ".spec.replicas", "statusReplicasPath": ".status.replicas"}


@pytest.mark.behaviour(
    "regressions/crd-scale-default",
    needs=["cluster-changes"],
    seconds=4,
    docs=pull(90019),
    known=KnownBug(
        versions="..1.17.5, 1.18.0..1.18.2",
        symptom="default was read as a float",
        reason="A default for a scalable resource's replicas is decoded as a float, and then refused.",
        link=pull(90019),
        measured="1.17.2, 1.17.5, 1.18.2",
    ),
)
def test_crd_scale_default(namespace, observed):
    """A custom resource with a scale subresource MUST take its replicas from the schema's default."""
    kind = define(namespace, with_spec(replicas={"type": "integer", "default": 1}), subresources={"scale": SCALE})
    reply = namespace.try_create(widget(namespace, "plain", spec={}))
    assert "float64" not in reply.message, f"the default was read as a float: {reply}"
    reply.require()
    assert dig(namespace.get(kind, "plain", subresource="scale"), "spec.replicas") == 1
    observed.present()
