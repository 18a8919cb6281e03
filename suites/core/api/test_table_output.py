import pytest

TABLE = {"Accept": "application/json;as=Table;v=v1;g=meta.k8s.io"}
REVIEWS = "/apis/authorization.k8s.io/v1/selfsubjectaccessreviews"


@pytest.mark.behaviour(
    "core/table-output",
    docs="https://kubernetes.io/docs/reference/using-api/api-concepts/#receiving-resources-as-tables",
    seconds=1,
)
def test_table_output(namespace, observed):
    """A request that accepts only a Table MUST get columns and rows, or 406 from a resource that has no such form."""
    sizes = {"one": 1, "three": 3}
    for name, size in sizes.items():
        data = {f"key-{number}": "value" for number in range(size)}
        namespace.create({"kind": "ConfigMap", "metadata": {"name": name, "labels": {"shown": "yes"}}, "data": data})
    table = namespace.api.get(namespace.path("ConfigMap"), headers=TABLE, params={"labelSelector": "shown"}).require()
    columns = [column["name"] for column in table.get("columnDefinitions") or []]
    assert table["kind"] == "Table" and columns[:2] == ["Name", "Data"], (
        f"ConfigMaps should come as a Table with the columns Name and Data, but came as {table['kind']} with {columns}"
    )
    rows = {row["cells"][0]: row["cells"][1] for row in table.get("rows") or []}
    assert rows == sizes, f"the Table's rows should be {sizes}, but are {rows}"

    review = {"spec": {"nonResourceAttributes": {"path": "/version", "verb": "get"}}}
    namespace.api.request("POST", REVIEWS, review).require()
    reply = namespace.api.request("POST", REVIEWS, review, headers=TABLE)
    assert reply.status == 406, f"a review has no Table, so a request for only that should get 406, but: {reply}"
    return observed.present()
