import pytest

from kubematrix.parts.https import https_server
from kubematrix.testing import condition, has_condition

from .routing import BY_ENDPOINTS, control_plane_address, endpoint_slice, endpoints, service

SOURCES = ("slice", "endpoints")


@pytest.mark.behaviour(
    "api/aggregation-by-endpoint-slices",
    default="1.34",
    needs=["cluster-changes", "flags", "machines"],
    setup=BY_ENDPOINTS,
    alone=True,  # an unavailable API holds up discovery, and the deletion of namespaces
    docs="https://kubernetes.io/docs/tasks/extend-kubernetes/configure-aggregation-layer/",
    breaking=True,
    remedy="Where an APIService's Service has hand-written Endpoints that are not mirrored, add an EndpointSlice.",
    seconds=5,
)
def test_aggregation_by_endpoint_slices(cluster, namespace, observed):
    """An aggregated API MUST be reached through an EndpointSlice alone, and no longer through Endpoints alone."""
    address = control_plane_address(cluster)
    groups = {source: f"{source}.{namespace.name}.kubematrix.test" for source in SOURCES}

    def answer(path, sent):
        if path.endswith("/greetings"):
            return {"from": "the test's server"}
        if path.endswith("/v1"):
            group_version = path.removeprefix("/apis/")
            return {"apiVersion": "v1", "kind": "APIResourceList", "groupVersion": group_version, "resources": []}
        return None

    def states():
        found = {source: cluster.get("APIService", f"v1.{group}") for source, group in groups.items()}
        return {
            source: "available" if has_condition(one, "Available") else condition(one, "Available").get("reason")
            for source, one in found.items()
        }

    with https_server(cluster.machine(), answer, address=address) as server:
        cluster.stand_in("an aggregated API server")
        references = {source: service(namespace, source) for source in SOURCES}
        namespace.create(endpoint_slice("slice", server.port, address))
        namespace.create(endpoints("endpoints", server.port, address, mirrored=False))
        for source, group in groups.items():
            spec = {"group": group, "version": "v1", "groupPriorityMinimum": 1, "versionPriority": 1}
            spec |= {"service": references[source], "insecureSkipTLSVerify": True}
            cluster.create({"kind": "APIService", "metadata": {"name": f"v1.{group}"}, "spec": spec})
        settled = cluster.until(
            "one API to be available, and the other to lack endpoints",
            states,
            lambda now: set(now.values()) == {"available", "EndpointsNotFound"},
        )
        used, unused = sorted(SOURCES, key=lambda source: settled[source] != "available")
        cluster.until(
            "a request to arrive", lambda: cluster.api.get(f"/apis/{groups[used]}/v1/greetings").body.get("from")
        )
        assert cluster.api.get(f"/apis/{groups[unused]}/v1/greetings").status in (404, 503)
    return observed.present() if used == "slice" else observed.absent("only the Endpoints count")
