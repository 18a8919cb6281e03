import pytest


@pytest.mark.behaviour(
    "api/export-parameter-removed",
    default="1.21",
    breaking=True,
    remedy="Strip the server's fields in the client.",
)
def test_export_parameter_removed(namespace, observed):
    """A GET with export=true MUST be refused."""
    namespace.create("configmap.yaml", name="a", data={})
    control, reply = (
        namespace.api.get(namespace.path("ConfigMap", "a"), params={"export": on}) for on in ("false", "true")
    )
    assert control.require()["metadata"]["uid"]
    if reply.ok:
        return observed.absent("it is answered")
    assert reply.status == 400 and "no longer supported" in reply.message, reply
    return observed.present()
