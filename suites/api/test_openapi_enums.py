import pytest


@pytest.mark.behaviour(
    "api/openapi-enums",
    gate="OpenAPIEnums",
    alpha="1.23",
    default="1.24",
    breaking=True,
    remedy="Generate clients from upstream's checked-in schema, whose strings are open, and not from a live server's.",
    docs="https://kep.k8s.io/2887",
    seconds=4,
)
def test_openapi_enums(cluster, observed):
    """The OpenAPI schema MUST list the values that a field such as a port's protocol can have."""
    reply = cluster.api.quiet.get("/openapi/v2", seconds=120)
    fields = reply.require()["definitions"]["io.k8s.api.core.v1.ContainerPort"]["properties"]
    observed.note("the field", fields["protocol"])
    assert "enum" not in fields["name"]
    if "enum" not in fields["protocol"]:
        return observed.absent("it is a plain string")
    assert fields["protocol"]["enum"] == ["SCTP", "TCP", "UDP"]
    return observed.present()
