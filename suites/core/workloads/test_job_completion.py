import pytest

from .jobs import RUNS_ON, job, wait_end
from .pods import DOCS, RUNS_PODS, WATCHED, are_just, having, watch_pods

FAILS_ONCE = "[ -e /marks/tried ] || { touch /marks/tried; exit 1; }"
RESTARTED = {
    "restartPolicy": "OnFailure",
    "volumes": [{"name": "marks", "emptyDir": {}}],
    "container": {"volumeMounts": [{"name": "marks", "mountPath": "/marks"}]},
}


def active(state):
    return len(having(state, app="retried", ended=False))


@pytest.mark.behaviour(
    "core/job-completion", **RUNS_PODS, uses=(*WATCHED, "garbage-collector", "volumes"), docs=f"{DOCS}job/", seconds=22
)
def test_job_completion(namespace, observed):
    """A Job MUST reach its completions within its parallelism, though each container fails once and is restarted.

    One that always fails must end at its backoffLimit. One that is deleted in the foreground must lose its pods.
    """
    with watch_pods(namespace) as pods:
        with pods.never("more active pods than the parallelism of 2", lambda state: active(state) > 2):
            namespace.create(job(namespace, "hopeless", "exit 1", RESTARTED, backoffLimit=2))
            namespace.create(job(namespace, "retried", FAILS_ONCE, RESTARTED, completions=3, parallelism=2))
            namespace.create(job(namespace, "deleted", RUNS_ON))
            pods.wait("a running pod of the Job to delete", lambda state: having(state, app="deleted", ready=True))
            foreground = {"propagationPolicy": "Foreground"}
            namespace.api.request("DELETE", namespace.path("Job", "deleted"), params=foreground).require()
            pods.wait("the pod of the deleted Job to be gone", lambda state: not having(state, app="deleted"))
            namespace.wait_gone("Job", "deleted", seconds=45)

            status = wait_end(namespace, "retried", "Complete")
            pods.wait(
                "3 pods that succeeded after one restart each",
                lambda state: are_just(having(state, app="retried"), 3, phase="Succeeded", restarts=1),
            )
        assert (status.get("succeeded"), status.get("failed", 0)) == (3, 0), (
            f"it must count 3 successes alone: {status}"
        )
        assert any(active(state) == 2 for _, state in pods.history), "the Job never had the 2 pods of its parallelism"

        wait_end(namespace, "hopeless", "Failed", "BackoffLimitExceeded")
        pods.wait("the failed Job's pod to be stopped", lambda state: not having(state, app="hopeless", ended=False))
    restarts = max(pod.restarts for pod in having(pods.ever(), app="hopeless"))
    assert restarts == 2, f"a Job with a backoffLimit of 2 must fail at the second restart, but there were {restarts}"
    return observed.present()
