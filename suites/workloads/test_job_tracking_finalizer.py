import pytest

from kubematrix.testing import dig

from .jobs import has_ended
from .reported import live_pods, name_of, report, unscheduled, wait_pods, wait_status


@pytest.mark.behaviour(
    "workloads/job-tracking-finalizer",
    gate="JobTrackingWithFinalizers",
    alpha="1.22",
    default="1.25",
    stable="1.26",
    backported="1.23.0",
    withdrawn="1.23.7",
    needs="controllers",
    breaking=True,
    remedy="Let the Job controller patch its pods: if a webhook refuses that, the finalizer keeps them Terminating.",
    docs="https://kep.k8s.io/2307",
    seconds=6,
)
def test_job_tracking_finalizer(cluster, namespace, observed):
    """A Job MUST hold each pod with a finalizer until it is counted, and keep that count after the pod is deleted."""
    namespace.create(unscheduled(namespace, "Job", "a", {"completions": 2}))
    (first,) = wait_pods(namespace, "a", 1)
    is_held = "batch.kubernetes.io/job-tracking" in dig(first, "metadata.finalizers", [])
    report(cluster, namespace, name_of(first), ready=False, phase="Succeeded")
    wait_status(namespace, "Job", "a", succeeded=1, active=1)
    namespace.delete("Pod", name_of(first))
    namespace.wait_gone("Pod", name_of(first))
    report(cluster, namespace, name_of(*wait_pods(namespace, "a", 1)), ready=False, phase="Succeeded")
    job, pods = namespace.until(
        "the Job's end, or a third pod",
        lambda: (namespace.get("Job", "a"), len(live_pods(namespace, "a"))),
        lambda seen: has_ended(seen[0]) or seen[1] > 1,
    )
    if not is_held and not has_ended(job):
        return observed.absent("the deleted pod's success is forgotten, and a third pod is made")
    assert (is_held, job["status"].get("succeeded"), pods) == (True, 2, 1)
    return observed.present()
