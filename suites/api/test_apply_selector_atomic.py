import pytest


@pytest.mark.behaviour(
    "api/apply-selector-atomic",
    default="1.22",
    breaking=True,
    remedy="Give a Service's selector, and a template's nodeSelector, one field manager.",
    docs="https://kep.k8s.io/555",
)
def test_apply_selector_atomic(namespace, observed):
    """Two managers MUST conflict over a Service's selector, even with different keys. Labels, the control, merge."""

    def apply(manager, force=False, **parts):
        spec = {"clusterIP": "None", **parts.get("spec", {})}
        metadata = {"name": "a", "labels": {manager: "1"}}
        return namespace.try_apply(
            {"kind": "Service", "metadata": metadata, "spec": spec}, manager=manager, force=force
        )

    apply("a", spec={"selector": {"a": "1"}}).require()
    assert {"a", "b"} <= set(apply("b").require()["metadata"]["labels"])
    if (reply := apply("b", spec={"selector": {"b": "2"}})).ok:
        assert reply.body["spec"]["selector"] == {"a": "1", "b": "2"}
        return observed.absent("the keys are merged")
    assert reply.status == 409 and ".spec.selector" in reply.message, reply
    assert apply("b", True, spec={"selector": {"b": "2"}}).require()["spec"]["selector"] == {"b": "2"}
    return observed.present()
