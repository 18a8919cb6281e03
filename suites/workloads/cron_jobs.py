"""CronJobs that are overdue from the start, so that no test waits for the clock."""

from datetime import timedelta

from ..samples import workload
from .reported import UNSCHEDULED, instant, stamp

LATE = timedelta(minutes=7)
"""How long ago a run was due. In any time zone, an hourly schedule's next is then at least 8 minutes away."""


def suspended(namespace, name, schedule, **spec):
    return workload("CronJob", {"schedule": schedule, "suspend": True, **spec}, **UNSCHEDULED)(namespace, name)


def resume(namespace, name, last_run):
    namespace.patch("CronJob", name, {"status": {"lastScheduleTime": stamp(last_run)}}, subresource="status")
    namespace.patch("CronJob", name, {"spec": {"suspend": False}})


def start_hourly(namespace, name, now, missed):
    namespace.create(suspended(namespace, name, f"{(now - LATE).minute} * * * *"))
    resume(namespace, name, now - timedelta(hours=missed))


def jobs_of(namespace, name):
    return [job for job in namespace.list("Job") if job["metadata"]["ownerReferences"][0]["name"] == name]


def wait_for_run(namespace, name):
    """The CronJob's only Job, and the time for which that was scheduled."""
    ran = namespace.wait("CronJob", name, lambda one: one["status"].get("active"), "to start a Job")
    (job,) = jobs_of(namespace, name)
    return job, instant(ran["status"]["lastScheduleTime"])
