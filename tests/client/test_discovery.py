import json
from types import SimpleNamespace

import pytest

from kubematrix.client.discovery import Discovery, NotServed
from kubematrix.client.reply import Reply
from kubematrix.model.errors import ClusterError


@pytest.fixture
def server():
    """Serves the kinds in `kinds`, by group version, and keeps the paths that were asked for."""

    def get(path):
        api.asked.append(path)
        kinds = api.kinds.get(path.removeprefix("/apis/").removeprefix("/api/"))
        groups = [{"name": one.partition("/")[0], "versions": [{"groupVersion": one}]} for one in api.kinds]
        resources = [{"kind": kind, "name": f"{kind.lower()}s", "namespaced": True} for kind in kinds or ()]
        body = json.dumps({"groups": groups[1:], "resources": resources}).encode()
        return Reply("GET", path, 200 if kinds or path == "/apis" else 404, {}, body)

    api = SimpleNamespace(get=get, asked=[], kinds={"v1": ["Pod"], "batch/v1": ["Job"], "old.example/v1": ["Thing"]})
    api.quiet = api
    return api


def test_a_kind_goes_with_its_crd_and_comes_back_in_another_group(server):
    discovery = Discovery(server)
    assert discovery.require("Thing").api_version == "old.example/v1"
    del server.kinds["old.example/v1"]
    assert discovery.find("Thing") is None
    assert discovery.require("Thing").path() == "/apis/old.example/v1/things"
    with pytest.raises(NotServed):
        discovery.for_test().require("Thing")
    server.kinds["new.example/v1"] = ["Thing"]
    assert discovery.require("Thing").api_version == "new.example/v1"


def test_tests_share_the_built_in_kinds(server):
    discovery = Discovery(server)
    discovery.for_test().require("Job")
    server.asked.clear()
    assert [discovery.for_test().require(kind).plural for kind in ("Pod", "Job", "batch/v1/Job")] == [
        "pods",
        *["jobs"] * 2,
    ]
    assert server.asked == []


def test_only_an_aggregated_api_counts_as_gone_while_it_answers_503(server):
    server.get = lambda path: Reply("GET", path, 503, {}, b"")
    assert Discovery(server).find("metrics.k8s.io/v1beta1/PodMetrics") is None
    for kind in ("v1/Pod", "batch/v1beta1/CronJob", "networking.k8s.io/v1/ServiceCIDR"):
        with pytest.raises(ClusterError, match="can't say what it serves"):
            Discovery(server).find(kind)
