import pytest

from kubematrix.testing import dig

from .checks import pull


@pytest.mark.behaviour("regressions/delete-from-missing-list", docs=pull(105421))
def test_delete_from_missing_list(namespace, observed):
    """A strategic merge patch that deletes an item from a missing list MUST NOT add that item."""
    namespace.create("configmap.yaml", name="bare", data={})
    patch = {"metadata": {"$deleteFromPrimitiveList/finalizers": ["example.com/hold"]}}
    finalizers = dig(namespace.patch("ConfigMap", "bare", patch, style="strategic"), "metadata.finalizers")
    namespace.patch("ConfigMap", "bare", {"metadata": {"finalizers": None}})  # or the namespace could never go
    assert not finalizers, f"deleting the finalizer added it: {finalizers}"
    observed.present()
