import pytest

from kubematrix.testing import KnownBug

from .checks import pull
from .custom_resources import define, group, widget


@pytest.mark.behaviour(
    "regressions/apply-terminating-crd",
    needs=["cluster-changes"],
    seconds=4,
    docs=pull(132467),
    known=KnownBug(
        versions="..1.33",
        symptom="apply created an object of a terminating definition",
        reason="Server-side apply skips the check that stops new objects of a definition that is being deleted.",
        link=pull(132467),
        measured="1.17.2, 1.17.5, 1.18.2, 1.18.4, 1.18.8, 1.20.1, 1.20.3, 1.21.0, 1.21.2, 1.22.4, 1.23.5, 1.23.6, "
        "1.24.3, 1.25.3, 1.29.4, 1.30.3, 1.32.2",
    ),
)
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
