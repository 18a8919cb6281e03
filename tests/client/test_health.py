"""A server that has lost etcd ends a command at once. One that fails a single request does not."""

import pytest

from kubematrix.assess.live import LiveCluster
from kubematrix.check.scan import Scan
from kubematrix.manifests import Manifest
from kubematrix.model.errors import ClusterError
from kubematrix.model.versions import Version
from tests.support.api_server import Answer, ApiServer
from tests.support.objects import thing

RESOURCES = Answer(200, {"resources": [{"name": "pods", "kind": "Pod", "namespaced": True, "verbs": ["list"]}]})
TIMEOUT = Answer(504, {"message": "request did not complete within requested timeout"})


def checked(api):
    pod = Manifest("a.yaml", 1, thing("v1", "Pod", "a"))
    return Scan(api, Version(1, 34), own_server=False, namespace="default").judge([pod]).errors


def assessed(api):
    live = LiveCluster(api, Version(1, 34))
    return [*live.objects(), *live.not_checked()]


@pytest.mark.parametrize(("gaps_of", "first"), [(checked, []), (assessed, [Answer(200, {"groups": []})])])
def test_a_failed_request_is_held_against_a_plain_read(tmp_path, gaps_of, first):
    with ApiServer(tmp_path) as server:
        server.answers = [*first, RESOURCES, TIMEOUT, Answer(200, {})]
        (gap,) = gaps_of(server.api())
        assert "did not complete" in str(gap)
        server.answers = [*first, RESOURCES, TIMEOUT, TIMEOUT]
        with pytest.raises(ClusterError, match="can't reach etcd"):
            gaps_of(server.api())
