import pytest

from .reported import instant, name_of, report, server_time, unscheduled, wait_pods, wait_status


@pytest.mark.behaviour(
    "workloads/job-counts-sidecar-restarts",
    default="1.32",
    also_gates="SidecarContainers",
    needs="controllers",
    docs="https://kep.k8s.io/753",
    seconds=8,
)
def test_job_counts_sidecar_restarts(cluster, namespace, observed):
    """Of two otherwise equal pods, a shrinking Job MUST delete the one whose sidecar has restarted, even the older.

    The restarts of a plain init container don't count, and the younger pod goes.
    """
    extra = namespace.pod("extra")["spec"]["containers"][0] | {"name": "extra"}

    def job(name, **policy):
        return unscheduled(namespace, "Job", name, {"completions": 2}, initContainers=[extra | policy])

    def deleted(manifest):
        name = name_of(namespace.create(manifest))
        (older,) = wait_pods(namespace, name, 1)
        born = instant(older["metadata"]["creationTimestamp"])
        now = namespace.until("the next second", lambda: server_time(namespace), lambda time: time > born)
        namespace.patch("Job", name, {"spec": {"parallelism": 2}})
        for pod in map(name_of, wait_pods(namespace, name, 2)):
            status = {"name": "extra", "image": extra["image"], "restartCount": 3 if pod == name_of(older) else 0}
            report(cluster, namespace, pod, since=now, initContainerStatuses=[status])
        wait_status(namespace, "Job", name, ready=2)
        namespace.patch("Job", name, {"spec": {"parallelism": 1}})
        return "younger" if name_of(*wait_pods(namespace, name, 1)) == name_of(older) else "older"

    subject = job("sidecar", restartPolicy="Always")
    if namespace.try_create(subject, dry_run=True).dropped("spec.template.spec.initContainers[0].restartPolicy"):
        return observed.absent("there are no sidecars yet")
    assert deleted(job("control")) == "younger"
    if deleted(subject) == "younger":
        return observed.absent("the younger pod goes")
    return observed.present()
