import pytest

from kubematrix.testing import ObjectsWith

from ..samples import definition
from .widgets import Widgets

BAD = [("short", "a.b"), ("short", "a" * 64), ("long", "A_b")]


@pytest.mark.behaviour(
    "api/crd-name-formats",
    default="1.35",
    needs=["cluster-changes"],
    docs="https://kubernetes.io/docs/tasks/extend-kubernetes/custom-resources/custom-resource-definitions/#validation",
    breaking=True,
    affects=ObjectsWith(
        "spec.versions[].schema.openAPIV3Schema",
        '.*"format":"k8s-(short|long)-name".*',
        kind="CustomResourceDefinition",
    ),
    harm="differs",
    remedy="Correct the custom resources whose values in such fields are no valid names, or drop the format from the "
    "CRD.",
    seconds=3,
)
def test_crd_name_formats(cluster, namespace, observed):
    """A custom resource's string of the format k8s-short-name or k8s-long-name MUST be such a name, or be refused.

    Vendors list this under 1.34, which has the code but calls the formats unrecognized: formats follow the
    compatibility version, which is one minor behind.
    """
    widgets = Widgets(cluster, namespace, formats={"short": "k8s-short-name", "long": "k8s-long-name"})
    widgets.create("good", short="a-b", long="a.b")
    control = widgets.try_create("control", id="no uuid")
    assert control.refused("id"), control
    with_uuid = definition({"type": "string", "format": "uuid"})(namespace, "control")
    observed.affected(cluster.get("CustomResourceDefinition", widgets.definition), control=with_uuid)

    replies = [(field, widgets.try_create(f"bad-{n}", **{field: value})) for n, (field, value) in enumerate(BAD)]
    if all(reply.ok for _, reply in replies):
        return observed.absent("each bad name was stored, though the format uuid is enforced")
    for field, reply in replies:
        assert reply.refused(field, f"k8s-{field}-name"), reply
    return observed.present()
