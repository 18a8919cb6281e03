from copy import deepcopy

import pytest

from kubematrix.testing.templates import merged
from kubematrix.upgrade.comparison import compare
from kubematrix.upgrade.snapshot import Snapshot, Stored

THING = {"apiVersion": "v1", "kind": "Service", "metadata": {"uid": "a"}, "spec": {"ports": [{"port": 80}]}}


def pod(uid, revision="1", owner="ReplicaSet", restarts=0, container="x", phase="Running"):
    metadata = {
        "uid": uid,
        "name": f"web-{uid}",
        "namespace": "shop",
        "labels": {"pod-template-hash": revision},
        "ownerReferences": [{"kind": owner, "name": f"web-{revision}", "controller": True}],
    }
    statuses = [{"name": "main", "restartCount": restarts, "containerID": container}]
    spec = {"restartPolicy": "OnFailure" if owner == "Job" else "Always"}
    return {"metadata": metadata, "spec": spec, "status": {"phase": phase, "containerStatuses": statuses}}


def with_pods(pods):
    return Snapshot(pods={pod["metadata"]["uid"]: pod for pod in pods})


@pytest.mark.parametrize(
    ("before", "after", "drained", "kinds"),
    [
        ([pod("a")], [pod("a")], "", []),
        ([pod("a")], [pod("b")], "", ["rolled"]),
        ([pod("a")], [pod("b")], "a", []),
        ([pod("a"), pod("b")], [pod("c"), pod("d")], "a", ["rolled"]),
        ([pod("a")], [pod("b", revision="2")], "a", ["rolled"]),
        ([pod("a")], [pod("a", phase="Failed")], "", ["rolled"]),
        ([pod("a", restarts=2)], [pod("a", restarts=2)], "", []),
        ([pod("a")], [pod("a", restarts=1)], "", ["restarted"]),
        ([pod("a")], [pod("a", container="y")], "", ["restarted"]),
        ([pod("a")], [pod("b", restarts=1)], "a", ["restarted"]),
        ([pod("a", owner="Job")], [pod("b", owner="Job", restarts=1)], "", []),
    ],
)
def test_pods(before, after, drained, kinds):
    findings = compare(with_pods(before), with_pods(after), set(drained))
    assert [(finding.kind, finding.object) for finding in findings] == [(k, "Deployment shop/web") for k in kinds]


@pytest.mark.parametrize(
    ("before", "after", "drained", "kinds"),
    [
        ("Running", "Failed", "", ["rolled"]),
        ("Running", "Failed", "a", []),
        ("Running", "Succeeded", "", []),
        ("Failed", "Failed", "", []),
    ],
)
def test_a_pod_that_is_never_restarted(before, after, drained, kinds):
    once = {"spec": {"restartPolicy": "Never"}}
    snapshots = [with_pods([pod("a", owner="Task", phase=phase) | once]) for phase in (before, after)]
    assert [finding.kind for finding in compare(*snapshots, set(drained))] == kinds


def test_an_object_that_is_gone_from_the_start_is_named():
    (note,) = Snapshot({"Service a": Stored(THING), "Service b": Stored(None, "it is gone")}).blind_spots()
    assert note.startswith("Service b was not followed")


def test_a_container_that_is_still_stopping_counts_as_restarted():
    after = with_pods([pod("a")])
    after.kills["event", "1"] = {"involvedObject": {"uid": "a"}, "message": "definition changed"}
    assert [finding.kind for finding in compare(with_pods([pod("a")]), after, set())] == ["restarted"]
    assert compare(after, deepcopy(after), set()) == []


@pytest.mark.parametrize(
    ("after", "found"),
    [
        (Stored(merged(THING, {"status": {"a": 1}, "metadata": {"generation": 2}}), warnings={"old"}), []),
        (Stored(None, "it is gone"), [("lost", "it is gone")]),
        (Stored(None, "can't decode", unreadable=True), [("unreadable", "can't decode")]),
        (Stored(THING | {"metadata": {"uid": "b"}}), [("lost", "it was deleted, and another of its name was made")]),
        (
            Stored(THING | {"spec": {"ports": [{"port": 80, "protocol": "TCP"}]}}),
            [("changed", 'spec.ports[0].protocol: unset -> "TCP"')],
        ),
        (Stored(THING, warnings={"old", "new"}), [("warning", "new")]),
    ],
)
def test_objects(after, found):
    before = Snapshot({"Service web": Stored(THING, warnings={"old"})})
    after = Stored(after.body, after.trouble, after.unreadable, frozenset(after.warnings))
    findings = compare(before, Snapshot({"Service web": after}), set())
    assert [(finding.kind, finding.detail) for finding in findings] == found


def test_a_secrets_values_stay_out_of_the_findings():
    def snapshot(value):
        return Snapshot({"Secret a": Stored(THING | {"kind": "Secret", "data": {"key": value}})})

    assert [finding.detail for finding in compare(snapshot("b2xk"), snapshot("bmV3"), set())] == ["data.key"]
