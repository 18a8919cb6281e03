import json

import pytest

OLD, NEW = "b2xkLXZhbHVl", "bmV3LXZhbHVl"


@pytest.mark.behaviour("kubectl/diff-masks-secrets", default="1.22", needs="binaries")
def test_diff_masks_secrets(namespace, observed, kubectl):
    """`kubectl diff` MUST show that a Secret's value changes, but neither the old value nor the new."""

    def diff(kind):
        thing = {"apiVersion": "v1", "kind": kind, "metadata": {"name": "a"}}
        namespace.create(thing | {"data": {"key": OLD}})
        output = kubectl("diff", "-f-", stdin=json.dumps(thing | {"data": {"key": NEW}}))
        assert output.status == 1 and "+  key: " in output.stdout, output
        return output.stdout

    control, subject = diff("ConfigMap"), diff("Secret")
    assert OLD in control and NEW in control
    if OLD in subject and NEW in subject:
        return observed.absent("both values are shown")
    assert OLD not in subject and NEW not in subject and "***" in subject, subject
    return observed.present()
