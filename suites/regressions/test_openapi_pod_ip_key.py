import pytest

from kubematrix.testing import KnownBug, dig

from .checks import pull


@pytest.mark.behaviour(
    "regressions/openapi-pod-ip-key",
    default="1.24",
    docs=pull(126057),
    known=KnownBug(
        versions="1.30.0..1.30.4",
        symptom="optional keys of lists",
        reason="The key of podIPs is optional in the OpenAPI document.",
        link=pull(126057),
        measured="1.30.3",
    ),
)
def test_openapi_pod_ip_key(cluster, observed):
    """In the OpenAPI document, the key of each list of a pod's addresses MUST be required or have a default.

    Otherwise a definition that is generated from these types is refused.
    """
    reply = cluster.api.quiet.get("/openapi/v3/api/v1")
    if reply.status == 404:
        return observed.absent("OpenAPI v3 is not served")
    schemas = reply.require()["components"]["schemas"]
    loose = []
    for name, field in schemas["io.k8s.api.core.v1.PodStatus"]["properties"].items():
        if name in ("podIPs", "hostIPs"):
            item = schemas[(dig(field, "items.allOf[0]") or field["items"])["$ref"].rpartition("/")[2]]
            observed.note(name, {"keys": field.get("x-kubernetes-list-map-keys"), "required": item.get("required")})
            loose += [
                f"{name}.{key}"
                for key in field.get("x-kubernetes-list-map-keys", [])
                if key not in item.get("required", []) and "default" not in item["properties"][key]
            ]
    assert not loose, f"optional keys of lists: {loose}"
    return observed.present()
