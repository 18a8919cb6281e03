import pytest

from .checks import pull
from .custom_resources import define, group, widget


@pytest.mark.behaviour("regressions/apply-terminating-crd", needs=["cluster-changes"], seconds=4, docs=pull(132467))
def test_apply_terminating_crd(namespace, observed):
    """Server-side apply MUST NOT create a custom resource whose definition is being deleted."""
    kind = define(namespace, {"type": "object"})
    namespace.create(widget(namespace, "holder", metadata={"name": "holder", "finalizers": ["example.com/hold"]}))
    try:
        namespace.delete("CustomResourceDefinition", f"widgets.{group(namespace)}")
        namespace.until(
            "creation to be refused",
            lambda: namespace.try_create(widget(namespace, "probe"), dry_run=True),
            lambda reply: reply.status in (403, 405),
        )
        reply = namespace.try_apply(widget(namespace, "late"))
        namespace.try_delete(kind, "late")
    finally:
        namespace.patch(kind, "holder", {"metadata": {"finalizers": None}})
    assert not reply.ok, "apply created an object of a terminating definition"
    assert reply.status == 403 and "terminating" in reply.message, reply
    observed.present()
