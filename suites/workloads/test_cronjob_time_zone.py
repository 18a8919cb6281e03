from datetime import timedelta

import pytest

from .cron_jobs import LATE, jobs_of, resume, suspended, wait_for_run
from .reported import server_time

KATHMANDU = timedelta(hours=5, minutes=45)


@pytest.mark.behaviour(
    "workloads/cronjob-time-zone",
    gate="CronJobTimeZone",
    alpha="1.24",
    default="1.25",
    stable="1.27",
    needs="controllers",
    docs="https://kep.k8s.io/3140",
    seconds=3,
)
def test_cronjob_time_zone(namespace, observed):
    """A CronJob's schedule MUST be read in its timeZone, and an unknown zone MUST be refused."""
    due = (server_time(namespace) - LATE).replace(second=0)
    local = due + KATHMANDU

    def create(name, zone):
        return namespace.try_create(suspended(namespace, name, f"{local.minute} {local.hour} * * *", timeZone=zone))

    unknown = create("unknown", "Asia/Nowhere")
    if unknown.dropped("spec.timeZone"):
        return observed.absent("the field is dropped")
    assert unknown.refused("spec.timeZone"), unknown
    for name, zone in (("control", "Etc/UTC"), ("nepal", "Asia/Kathmandu")):
        create(name, zone).require()
        resume(namespace, name, due - timedelta(hours=1))
    assert wait_for_run(namespace, "nepal")[1] == due
    assert not jobs_of(namespace, "control"), "the same schedule is due in UTC too"
    return observed.present()
