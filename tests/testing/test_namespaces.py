"""When a test gets its namespace, and how long its teardown may take. The API server is a script."""

import json
from unittest.mock import Mock

import pytest

from kubematrix.backends.base import Access
from kubematrix.client.reply import Reply
from kubematrix.model.errors import ClusterError
from kubematrix.model.spec import Spec
from kubematrix.testing import cluster as cluster_module
from kubematrix.testing.objects import Context


def reply(status, **body):
    return Reply("GET", "/", status, {}, json.dumps(body).encode())


def cluster_with(get, release="1.34.3", **context):
    api = Mock(get=get, request=Mock(return_value=reply(200)))
    api.quiet = api
    access = Access(name="kubematrix-0", backend="native", spec=Spec(release=release), folder="", kubeconfig="")
    return cluster_module.Cluster(Context(Mock(access=access, api=api), api, Mock(), [], **context))


@pytest.mark.parametrize(
    ("release", "awaited", "answers"),
    [
        ("1.34.3", "serviceaccounts/default", [reply(404), reply(404), reply(200)]),
        ("1.34.3", "configmaps/kube-root-ca.crt", [reply(404), reply(404), reply(200)]),
        ("1.23.6", "serviceaccounts/default", [reply(404), reply(200), reply(200, secrets=[{"name": "token"}])]),
    ],
)
def test_a_namespace_is_handed_over_only_when_it_can_take_a_pod(release, awaited, answers):
    to_come = list(answers)
    cluster_with(lambda path: to_come.pop(0) if path.endswith(awaited) else reply(200), release).new_namespace()
    assert to_come == []


def test_teardown_does_not_wait_for_a_namespace_and_names_an_object_that_stays(monkeypatch):
    monkeypatch.setattr(cluster_module, "_CLEAN_UP_SECONDS", 0.05)
    never_gone = Mock(return_value=reply(200))
    cluster = cluster_with(never_gone, namespaces=["stuck"])
    cluster.clean_up(wait=True)
    assert cluster.api.request.call_args.args == ("DELETE", "/api/v1/namespaces/stuck")
    with pytest.raises(ClusterError, match="persistentvolumes/held"):
        cluster_with(never_gone, leftovers=["/api/v1/persistentvolumes/held"]).clean_up(wait=True)


def pod(phase="Running", container=None, restarts=0, **spec):
    status = {"phase": phase, "containerStatuses": [{"restartCount": restarts}]}
    return {"spec": {"containers": [{"resources": {}, **(container or {})}], **spec}, "status": status}


GPU = {"resources": {"limits": {"example.com/gpu": "1"}}}


@pytest.mark.parametrize(
    ("pods", "elsewhere", "stays"),
    [
        ([], 100, True),
        ([pod(), pod("Pending", {"ports": [{"containerPort": 80}]}, volumes=[{"configMap": {}}])], 10, True),
        ([pod("Succeeded", GPU)], 10, True),
        ([pod()], 100, False),
        ([pod(), pod("Pending", GPU)], 10, False),
        ([pod(initContainers=[GPU])], 10, False),
        ([pod(resources={"limits": {"memory": "1Mi"}})], 10, False),
        ([pod(container={"ports": [{"hostPort": 80}]})], 10, False),
        ([pod(container={"livenessProbe": {"exec": {}}})], 10, False),
        ([pod(hostNetwork=True)], 10, False),
        ([pod(restarts=1)], 10, False),
        ([pod("Succeeded", volumes=[{"persistentVolumeClaim": {}}])], 10, False),
        ([pod("Succeeded", resourceClaims=[{"name": "gpu"}])], 10, False),
    ],
)
def test_a_namespace_stays_only_if_it_is_in_no_other_tests_way(pods, elsewhere, stays):
    answer = reply(200, items=pods, metadata={"remainingItemCount": elsewhere})
    cluster = cluster_with(Mock(return_value=answer), namespaces=["own"], leftovers=["/api/v1/nodes/fake"])
    cluster.clean_up(wait=False, leave_namespaces=True)
    deleted = [call.args[1] for call in cluster.api.request.call_args_list]
    assert deleted == ["/api/v1/nodes/fake", *([] if stays else ["/api/v1/namespaces/own"])]
