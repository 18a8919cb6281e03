import pytest

from .custom import Samples


@pytest.mark.behaviour(
    "api/crd-numeric-format-ranges",
    default="1.36",
    needs="cluster-changes",
    breaking=True,
    remedy="Widen the field's format in the CRD. Stored values survive while they are unchanged.",
    seconds=3,
)
def test_crd_numeric_format_ranges(cluster, namespace, observed):
    """A custom resource's number MUST be refused if it is beyond its format int32."""
    samples = Samples(cluster, namespace, {"type": "integer", "format": "int32"})
    samples.try_create("largest", 2**31 - 1).require()
    if (reply := samples.try_create("beyond", 2**31)).ok:
        return observed.absent("it is stored")
    assert reply.status == 422 and "int32" in reply.message, reply
    return observed.present()
