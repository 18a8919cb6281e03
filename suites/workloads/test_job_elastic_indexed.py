import pytest

from .jobs import INDEX
from .reported import unscheduled, wait_pods


@pytest.mark.behaviour(
    "workloads/job-elastic-indexed",
    gate="ElasticIndexedJob",
    default="1.27",
    stable="1.31",
    needs="controllers",
    docs="https://kep.k8s.io/3715",
    seconds=4,
)
def test_job_elastic_indexed(namespace, observed):
    """An Indexed Job MUST grow and shrink when completions and parallelism change together, and only then."""

    def resize(completions, parallelism):
        return namespace.try_patch("Job", "a", {"spec": {"completions": completions, "parallelism": parallelism}})

    def indexes(count):
        return sorted(pod["metadata"]["annotations"][INDEX] for pod in wait_pods(namespace, "a", count))

    spec = {"completionMode": "Indexed", "completions": 2, "parallelism": 2}
    namespace.create(unscheduled(namespace, "Job", "a", spec))
    wait_pods(namespace, "a", 2)
    if (grown := resize(3, 3)).refused("spec.completions", "immutable"):
        return observed.absent("completions is immutable")
    grown.require()
    assert indexes(3) == ["0", "1", "2"]
    assert (alone := resize(4, 3)).refused("spec.completions", "in tandem"), alone
    resize(1, 1).require()
    assert indexes(1) == ["0"]
    return observed.present()
