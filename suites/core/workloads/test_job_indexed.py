import pytest

from kubematrix.testing import dig

from .jobs import drops, index_of, indexes, job, wait_end
from .pods import DOCS, RUNS_PODS, WATCHED

TELLS = "echo ${JOB_COMPLETION_INDEX-unset} $(hostname) > /dev/termination-log"


def told(pod):
    """The index in its annotation, the one in its variable, and its host name."""
    return index_of(pod), *dig(pod, "status.containerStatuses[0].state.terminated.message", "").split()


@pytest.mark.behaviour(
    "core/job-indexed",
    gate="IndexedJob",
    default="1.22",
    stable="1.24",
    **RUNS_PODS,
    uses=WATCHED,
    docs=f"{DOCS}job/#completion-mode",
    seconds=7,
)
def test_job_indexed(namespace, observed):
    """An Indexed Job MUST complete each index once, with the index in its pod's annotation, variable and host name."""
    manifest = job(namespace, "indexed", TELLS, completionMode="Indexed", completions=3, parallelism=3)
    if drops(namespace, manifest, "completionMode"):
        return observed.absent("the mode is dropped")
    namespace.create(manifest)
    namespace.create(job(namespace, "plain", TELLS))

    status = wait_end(namespace, "indexed", "Complete")
    assert indexes(status, "completedIndexes") == [0, 1, 2], f"the indexes 0 to 2 must be completed: {status}"
    seen = sorted(map(told, namespace.list("Pod", labels={"app": "indexed"})), key=str)
    wanted = [(index, index, f"indexed-{index}") for index in "012"]
    assert seen == wanted, f"the pods' annotations, variables and host names must be {wanted}, not {seen}"

    wait_end(namespace, "plain", "Complete")
    (plain,) = namespace.list("Pod", labels={"app": "plain"})
    assert told(plain) == (None, "unset", plain["metadata"]["name"]), f"a plain Job's pod has an index: {told(plain)}"
    return observed.present()
