import pytest

from ..tables import row


def form(id, default, must, versions, **marker):
    return row(id, must, default, versions, kep=3352, stable="1.30", seconds=1, **marker)


ROWS = [
    form(
        "api/aggregated-discovery",
        "1.27",
        "One request to /apis MUST give the groups with their resources and verbs, and 304 for its own ETag.",
        ["v2", "v2beta1"],
        gate="AggregatedDiscoveryEndpoint",
        alpha="1.26",
    ),
    form(
        "api/discovery-v2",
        "1.30",
        "Aggregated discovery MUST be served as apidiscovery.k8s.io/v2.",
        ["v2"],
        tags="core",
    ),
]


@pytest.mark.parametrize("versions", ROWS)
def test_aggregated_discovery(cluster, observed, versions):
    """A client that is refused these versions falls back to the plain list of groups."""
    forms = [f"application/json;g=apidiscovery.k8s.io;v={version};as=APIGroupDiscoveryList" for version in versions]

    def discover(*fallback, **headers):
        return cluster.api.quiet.get("/apis", headers={"Accept": ",".join([*forms, *fallback]), **headers})

    answer = discover("application/json").require()
    if answer["kind"] == "APIGroupList":
        assert discover().status == 406
        return observed.absent("the answer is the plain list, without resources")
    assert answer["apiVersion"] in [f"apidiscovery.k8s.io/{version}" for version in versions]
    (apps,) = (group for group in answer["items"] if group["metadata"]["name"] == "apps")
    (v1,) = (version for version in apps["versions"] if version["version"] == "v1")
    plain = cluster.api.get("/apis/apps/v1").require()["resources"]
    assert {one["resource"]: set(one["verbs"]) for one in v1["resources"]} == {
        one["name"]: set(one["verbs"]) for one in plain if "/" not in one["name"]
    }

    def status_for(tag):
        return discover(**{"If-None-Match": tag}).status

    assert status_for('"another"') == 200
    # Any CRD that comes or goes in between changes the tag.
    cluster.until("304 for the latest ETag", lambda: status_for(discover().headers["ETag"]) == 304, seconds=20)
    return observed.present()
