from datetime import timedelta

import pytest

from .cron_jobs import jobs_of, start_hourly, wait_for_run
from .reported import server_time


@pytest.mark.behaviour(
    "workloads/cronjob-catches-up",
    gate="CronJobControllerV2",
    alpha="1.20",
    default="1.21",
    stable="1.22",
    needs="controllers",
    breaking=True,
    remedy="Suspend CronJobs with an old status.lastScheduleTime that shouldn't run: stuck ones start again.",
    docs="https://kep.k8s.io/19",
    seconds=4,
)
def test_cronjob_catches_up(namespace, observed):
    """A CronJob that has missed more than 100 runs MUST start one Job, for the latest of them."""
    now = server_time(namespace)
    start_hourly(namespace, "control", now, missed=90)
    start_hourly(namespace, "stuck", now, missed=110)
    wait_for_run(namespace, "control")

    def gave_up():
        return [
            event
            for event in namespace.events("stuck")
            if event["reason"] == "FailedNeedsStart" and "too many missed start" in event["message"].lower()
        ]

    namespace.until("a Job or a complaint", lambda: jobs_of(namespace, "stuck") or gave_up())
    if not jobs_of(namespace, "stuck"):
        return observed.absent("the controller gives up: too many missed starts")
    assert now - timedelta(hours=1) < wait_for_run(namespace, "stuck")[1] <= now
    return observed.present()
