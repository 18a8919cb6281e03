import json

import pytest

from kubematrix.testing import KnownBug

from .checks import pull

LAST_APPLIED = "kubectl.kubernetes.io/last-applied-configuration"


@pytest.mark.behaviour(
    "regressions/apply-large-last-applied",
    docs=pull(102105),
    known=KnownBug(
        versions="1.19.0..1.19.11, 1.20.0..1.20.7, 1.21.0..1.21.1",
        symptom="refused for the size of an annotation",
        reason="The API server copies kubectl's apply into the last-applied annotation, even when it doesn't fit "
        "there.",
        link=pull(102105),
        measured="1.20.1, 1.20.3, 1.21.0",
    ),
)
def test_apply_large_last_applied(namespace, observed):
    """kubectl's server-side apply MUST accept an object too large for the annotation of its client-side apply."""
    small = namespace.render("configmap.yaml", name="grows", data={"key": "small"})
    namespace.create(small | {"metadata": {"name": "grows", "annotations": {LAST_APPLIED: json.dumps(small)}}})
    value = "x" * 300 * 1024
    reply = namespace.try_apply(small | {"data": {"key": value}}, manager="kubectl")
    assert not reply.refused("metadata.annotations", "Too long"), (
        "refused for the size of an annotation that was not sent"
    )
    assert len(reply.require()["data"]["key"]) == len(value)
    observed.present()
