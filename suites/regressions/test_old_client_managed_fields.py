import pytest

from kubematrix.testing import KnownBug, dig

from .checks import pull


@pytest.mark.behaviour(
    "regressions/old-client-managed-fields",
    docs=pull(91748),
    known=KnownBug(
        versions="..1.17.6, 1.18.0..1.18.3",
        symptom="first manager was lost",
        reason="An update from a client that predates fieldsV1 wipes the other managers.",
        link=pull(91748),
        measured="1.17.2, 1.17.5, 1.18.2",
    ),
)
def test_old_client_managed_fields(namespace, observed):
    """An update from a client that is too old to know `fieldsV1` MUST leave the other field managers in place."""
    stored = namespace.try_apply(
        namespace.render("configmap.yaml", name="shared", data={"a": "1"}), manager="first"
    ).require()
    for entry in stored["metadata"]["managedFields"]:
        del entry["fieldsType"], entry["fieldsV1"]
    stored["data"]["b"] = "2"
    reply = namespace.api.request(
        "PUT", namespace.path("ConfigMap", "shared"), stored, params={"fieldManager": "second"}
    )
    assert not reply.refused("metadata.managedFields"), f"the old client's update was refused: {reply}"
    managers = {entry["manager"] for entry in dig(reply.require(), "metadata.managedFields", [])}
    assert "first" in managers, f"the first manager was lost, leaving {sorted(managers)}"
    assert managers == {"first", "second"}
    observed.present()
