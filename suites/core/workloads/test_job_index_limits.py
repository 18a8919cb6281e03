import pytest

from .jobs import drops, indexed, indexes, indexes_tried, wait_end
from .pods import DOCS, RUNS_PODS, WATCHED

FATAL_CODE = {"rules": [{"action": "FailIndex", "onExitCodes": {"operator": "In", "values": [42]}}]}


def check_end(namespace, name, reason, **wanted):
    status = wait_end(namespace, name, "Failed", reason)
    seen = {
        "tried": indexes_tried(namespace, name),
        "failed": indexes(status, "failedIndexes"),
        "completed": indexes(status, "completedIndexes"),
    }
    assert seen == wanted, f"the indexes of the Job {name} must be {wanted}, not {seen}"


@pytest.mark.behaviour(
    "core/job-index-limits",
    gate="JobBackoffLimitPerIndex",
    alpha="1.28",
    default="1.29",
    stable="1.33",
    **RUNS_PODS,
    uses=WATCHED,
    docs=f"{DOCS}job/#backoff-limit-per-index",
    seconds=20,
)
def test_job_index_limits(namespace, observed):
    """A failing index MUST use its own retries while the others finish, or none under FailIndex.

    The Job must end early once more indexes have failed than maxFailedIndexes allows, and not when just as many have.
    """
    # The last index starts only after the first has failed for good.
    limits = {"parallelism": 2, "backoffLimitPerIndex": 1, "maxFailedIndexes": 2, "podFailurePolicy": FATAL_CODE}
    mixed = indexed(namespace, "mixed", ["exit 42", "exit 41", "exit 0"], **limits)
    limits = {"parallelism": 1, "backoffLimitPerIndex": 0}
    if drops(namespace, indexed(namespace, "trial", ["exit 0"], **limits), "backoffLimitPerIndex"):
        return observed.absent("the limit is dropped")
    namespace.create(mixed)
    namespace.create(indexed(namespace, "capped", ["exit 1", "exit 1", "exit 0"], maxFailedIndexes=1, **limits))
    check_end(namespace, "capped", "MaxFailedIndexesExceeded", tried=[0, 1], failed=[0, 1], completed=[])
    check_end(namespace, "mixed", "FailedIndexes", tried=[0, 1, 1, 2], failed=[0, 1], completed=[2])
    return observed.present()
