import pytest

from .custom import Samples

SCHEMA = {"type": "integer", "default": 73, "nullable": True}


@pytest.mark.behaviour(
    "api/openapi-v3",
    gate="OpenAPIV3",
    alpha="1.23",
    default="1.24",
    stable="1.27",
    needs="cluster-changes",
    docs="https://kep.k8s.io/2896",
    seconds=3,
)
def test_openapi_v3(cluster, namespace, observed):
    """/openapi/v3 MUST list a document for a new CRD's group version, which keeps its `default` and `nullable`."""
    if (index := cluster.api.get("/openapi/v3")).status == 404:
        with cluster.api.stream("/openapi/v2") as v2:
            assert v2.status == 200
        return observed.absent("only /openapi/v2 is served")
    index.require()
    path = f"apis/{Samples(cluster, namespace, SCHEMA).api_version}"
    cluster.until("the index to list the CRD", lambda: f'"{path}"' in cluster.api.get("/openapi/v3").text)
    document = cluster.api.get(f"/openapi/v3/{path}").require()
    (sample,) = (schema for name, schema in document["components"]["schemas"].items() if name.endswith(".Sample"))
    assert document["openapi"].startswith("3.") and sample["properties"]["value"] == SCHEMA
    return observed.present()
