import pytest

from kubematrix.testing import dig

from .cron_jobs import start_hourly, wait_for_run
from .reported import instant, server_time


@pytest.mark.behaviour(
    "workloads/cronjob-scheduled-annotation",
    gate="CronJobsScheduledAnnotation",
    default="1.28",
    stable="1.32",
    needs="controllers",
    docs="https://kep.k8s.io/4026",
    seconds=3,
)
def test_cronjob_scheduled_annotation(namespace, observed):
    """A CronJob's Job MUST be annotated with the time for which it was scheduled, also when it starts late."""
    now = server_time(namespace)
    start_hourly(namespace, "late", now, missed=1)
    job, scheduled = wait_for_run(namespace, "late")
    said = dig(job, "metadata.annotations", {}).get("batch.kubernetes.io/cronjob-scheduled-timestamp")
    if said is None:
        return observed.absent("the Job has no such annotation")
    assert instant(said) == scheduled < now
    return observed.present()
