import pytest

from kubematrix.testing import ObjectsWith, dig

from ..samples import NO_NODE, workload

ANOTHER = r"(?!kubernetes\.io/job-controller$).*"


@pytest.mark.behaviour(
    "workloads/job-managed-by",
    gate="JobManagedBy",
    alpha="1.30",
    default="1.32",
    stable="1.35",
    needs="controllers",
    breaking=True,
    affects=[
        ObjectsWith("spec.managedBy", ANOTHER, kind="Job"),
        ObjectsWith("spec.jobTemplate.spec.managedBy", ANOTHER, kind="CronJob"),
    ],
    harm="differs",
    remedy="Remove managedBy from Jobs that no such controller serves: they never start.",
    docs="https://kep.k8s.io/4368",
    seconds=3,
)
def test_job_managed_by(namespace, observed):
    """The Job controller MUST leave a Job alone that names another manager."""
    subject = workload("Job", {"managedBy": "kubematrix.test/other"}, nodeSelector=NO_NODE)(namespace, "theirs")
    control = workload("Job", nodeSelector=NO_NODE)(namespace, "plain")
    is_dropped = namespace.try_create(subject).dropped("spec.managedBy")
    namespace.create(control)
    for name in ("plain", "theirs")[: 1 + is_dropped]:
        namespace.wait("Job", name, lambda job: dig(job, "status.active"), "to count its pod")
    if is_dropped:
        return observed.absent("the field is dropped, and both get pods")
    assert not namespace.list("Pod", labels={"job-name": "theirs"}) and not namespace.get("Job", "theirs")["status"]
    own = {"suspend": True, "jobTemplate": {"spec": subject["spec"]}}
    scheduled = namespace.try_create(workload("CronJob", own)(namespace, "theirs"), dry_run=True).require()
    observed.affected(subject, scheduled, control=control)
    return observed.present()
