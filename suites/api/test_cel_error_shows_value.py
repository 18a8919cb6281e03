import pytest

from .custom import Samples


@pytest.mark.behaviour("api/cel-error-shows-value", default="1.35", needs="cluster-changes", seconds=3)
def test_cel_error_shows_value(cluster, namespace, observed):
    """The refusal by a CRD's rule MUST show the offending value, and not its type."""
    samples = Samples(cluster, namespace, {"type": "integer", "x-kubernetes-validations": [{"rule": "self < 5"}]})
    samples.try_create("good", 4).require()
    reply = samples.try_create("bad", 7)
    if reply.ok and "x-kubernetes-validations" not in str(samples.reply.body["spec"]):
        return observed.absent("there are no rules yet")
    if reply.refused("value", 'Invalid value: "integer"'):
        return observed.absent("it shows the type")
    assert reply.refused("value", "Invalid value: 7"), reply
    return observed.present()
