import pytest

from kubematrix.testing import KnownBug, dig

from .checks import pull


@pytest.mark.behaviour(
    "regressions/delete-from-missing-list",
    docs=pull(105421),
    known=KnownBug(
        versions="..1.22",
        symptom="deleting the finalizer added it",
        reason="$deleteFromPrimitiveList on a missing list adds the item.",
        link=pull(105421),
        measured="1.17.2, 1.17.5, 1.18.2, 1.18.4, 1.18.8, 1.20.1, 1.20.3, 1.21.0, 1.21.2, 1.22.4",
    ),
)
def test_delete_from_missing_list(namespace, observed):
    """A strategic merge patch that deletes an item from a missing list MUST NOT add that item."""
    namespace.create("configmap.yaml", name="bare", data={})
    patch = {"metadata": {"$deleteFromPrimitiveList/finalizers": ["example.com/hold"]}}
    finalizers = dig(namespace.patch("ConfigMap", "bare", patch, style="strategic"), "metadata.finalizers")
    namespace.patch("ConfigMap", "bare", {"metadata": {"finalizers": None}})  # or the namespace could never go
    assert not finalizers, f"deleting the finalizer added it: {finalizers}"
    observed.present()
