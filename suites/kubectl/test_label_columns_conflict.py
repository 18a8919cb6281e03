import pytest

from ..tables import NEVER_SEEN


@pytest.mark.behaviour(
    "kubectl/label-columns-conflict",
    default="1.37",
    needs="binaries",
    breaking=True,
    remedy="Make the label one of the custom columns, and drop -L.",
    unverified=NEVER_SEEN,
)
def test_label_columns_conflict(namespace, observed, kubectl):
    """`kubectl get` MUST refuse -L together with custom columns, and take either alone."""
    namespace.create({"kind": "ConfigMap", "metadata": {"name": "a", "labels": {"app": "shop"}}})
    label, custom = "-L=app", "-o=custom-columns=N:.metadata.name"
    assert kubectl("get", "configmap/a", label).stdout.split()[-1] == "shop"
    assert kubectl("get", "configmap/a", custom).stdout.split() == ["N", "a"]
    both = kubectl("get", "configmap/a", label, custom)
    if both.ok and both.stdout.split() == ["N", "a"]:
        return observed.absent("the label's column is silently left out")
    assert not both.ok and "--label-columns" in both.stderr, both
    return observed.present()
