import pytest

from .pods import DOCS, RUNS_PODS, WATCHED, controller, having, roll, template, wait_status, watch_pods

KIND = "StatefulSet"


def partition(ordinal):
    return {"updateStrategy": {"type": "RollingUpdate", "rollingUpdate": {"partition": ordinal}}}


def revisions_of_pods(namespace):
    pods = sorted(namespace.list("Pod"), key=lambda pod: pod["metadata"]["name"])
    return [pod["metadata"]["labels"].get("controller-revision-hash") for pod in pods]


@pytest.mark.behaviour(
    "core/statefulset-update", **RUNS_PODS, uses=WATCHED, docs=f"{DOCS}statefulset/#rolling-updates", seconds=25
)
def test_statefulset_update(namespace, observed):
    """A StatefulSet MUST update one pod at a time from the top, stop at its partition, and name both revisions.

    A pod below the partition comes back as it was. A return to the first template reuses its revision.
    """

    def wait_versions(*versions, without=None):
        def has_them(state):
            ready = {pod.name: pod.version for pod in having(state, ready=True) if pod.uid != without}
            return ready == {f"set-{ordinal}": version for ordinal, version in enumerate(versions)}

        return pods.wait(f"ready pods of the versions {versions}, by ordinal", has_them, seconds=90)

    with watch_pods(namespace) as pods:
        namespace.create(controller(KIND, template(namespace, "set"), replicas=3, **partition(1)))
        (lowest,) = having(wait_versions("1", "1", "1"), name="set-0")
        first = wait_status(namespace, KIND, "set", readyReplicas=3)["currentRevision"]

        with pods.never("two pods down at once", lambda state: len(having(state, ready=True)) < 2):
            with pods.never(
                "an update below the partition", lambda state: not having(state, uid=lowest.uid, deleted=False)
            ):
                roll(namespace, KIND, template(namespace, "set", "2"))
                wait_versions("1", "2", "2")
                status = wait_status(namespace, KIND, "set", readyReplicas=3, currentReplicas=1, updatedReplicas=2)
            order = list(dict.fromkeys(pod.name for pod in having(pods.ever(), version="2")))
            assert order == ["set-2", "set-1"], f"the pods must be updated from the top, but the order was {order}"
            second, labelled = status["updateRevision"], revisions_of_pods(namespace)
            assert status["currentRevision"] == first != second and labelled == [first, second, second], (
                f"the status must name {first} and the new revision, but is {status}. The pods have {labelled}"
            )

            with pods.never(
                "a new template below the partition", lambda state: having(state, name="set-0", version="2")
            ):
                namespace.delete("Pod", "set-0")
                wait_versions("1", "2", "2", without=lowest.uid)
            namespace.patch(KIND, "set", {"spec": partition(0)})
            wait_versions("2", "2", "2")
            wait_status(namespace, KIND, "set", readyReplicas=3, currentRevision=second)

            namespace.patch(KIND, "set", {"spec": partition(2)})
            roll(namespace, KIND, template(namespace, "set"))
            wait_versions("2", "2", "1")
    wait_status(namespace, KIND, "set", currentRevision=second, updateRevision=first)
    stored = {one["metadata"]["name"] for one in namespace.list("ControllerRevision")}
    assert stored == {first, second}, f"going back must reuse the revision {first}, but there are {stored}"
    return observed.present()
