import json

import pytest

from kubematrix.testing import ObjectsWith

from .output import printed

JSON_TEXT = '{"id":null}'
"""A null within a value, as in a dashboard, is only text."""


@pytest.mark.behaviour(
    "kubectl/apply-null-on-create",
    default="1.31",
    needs="binaries",
    breaking=True,
    affects=ObjectsWith("data", r'.*[\w.-]":null[,}].*', kind="ConfigMap"),
    harm="differs",
    remedy='Write "" where an empty value is meant.',
)
def test_apply_null_on_create(namespace, observed, kubectl):
    """Client-side apply of a new object MUST leave out a map's key whose value is null."""
    control, subject = (
        {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": name}, "data": {"a": value, "b": JSON_TEXT}}
        for name, value in (("control", ""), ("subject", None))
    )
    for manifest in (control, subject):
        printed(kubectl("apply", "--validate=false", "-f-", "-o=json", stdin=json.dumps(manifest)))
    assert namespace.get("ConfigMap", "control")["data"] == {"a": "", "b": JSON_TEXT}
    if (stored := namespace.get("ConfigMap", "subject")["data"]) == {"a": "", "b": JSON_TEXT}:
        return observed.absent("it is stored as empty text")
    assert stored == {"b": JSON_TEXT}
    observed.affected(subject, control=control)
    return observed.present()
