from kubematrix.manifests import Manifest
from kubematrix.manifests.prepare import without_server_fields
from kubematrix.upgrade.workloads import from_manifests

OWNERS = [{"kind": "CronJob", "name": "nightly", "uid": "1"}]


def job(**metadata):
    body = {"apiVersion": "batch/v1", "kind": "Job", "metadata": {"name": "a", "ownerReferences": OWNERS, **metadata}}
    return Manifest("a.yaml", 1, body | {"spec": {"selector": {"matchLabels": {"controller-uid": "2"}}}, "status": {}})


def test_an_exported_object_can_be_created_again_by_every_command():
    exported = job(uid="2", resourceVersion="3", generation=4, deletionTimestamp="2026-01-01T00:00:00Z")
    body = without_server_fields(exported)
    assert (body["metadata"], body["spec"]["manualSelector"], "status" in body) == ({"name": "a"}, True, False)
    assert from_manifests([exported], [], False).items[0].body == body
    assert exported.body["metadata"]["uid"] == "2"


def test_a_written_object_is_left_as_it_is():
    assert without_server_fields(job()) == job().body
