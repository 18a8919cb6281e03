from datetime import timedelta
from typing import NamedTuple

import pytest

from kubematrix.testing import dig

from ...workloads.cron_jobs import resume, suspended
from ...workloads.reported import instant, server_time, stamp
from .pods import DOCS, having
from .states import Watch

POLICIES = {"allow": "Allow", "forbid": "Forbid", "replace": "Replace"}
MINUTE = timedelta(minutes=1)


class Run(NamedTuple):
    owner: str
    name: str
    created: str

    @classmethod
    def of(cls, job):
        return cls(
            dig(job, "metadata.ownerReferences[0].name"), job["metadata"]["name"], job["metadata"]["creationTimestamp"]
        )

    @property
    def minute(self):
        return instant(self.created).replace(second=0)


@pytest.mark.behaviour(
    "core/cronjob-concurrency",
    needs=["controllers"],
    uses=("workload-controllers", "watches"),
    docs=f"{DOCS}cron-jobs/#concurrency-policy",
    seconds=60,
)
def test_cronjob_concurrency(namespace, observed):
    """When a CronJob is due while its Job still runs, it MUST add one under Allow, none under Forbid, or replace it.

    A suspended one must start nothing until it is resumed. All are overdue from the start, so that only the second
    tick waits for the clock.
    """
    last_run = server_time(namespace) - MINUTE
    with Watch(namespace, "Job", Run.of) as jobs:
        with jobs.never("a Job of the suspended CronJob", lambda state: having(state, owner="suspended")):
            namespace.create(suspended(namespace, "suspended", "* * * * *"))
            overdue = {"status": {"lastScheduleTime": stamp(last_run)}}
            namespace.patch("CronJob", "suspended", overdue, subresource="status")
            for name, policy in POLICIES.items():
                namespace.create(suspended(namespace, name, "* * * * *", concurrencyPolicy=policy))
                resume(namespace, name, last_run)
            started = jobs.wait(
                "a first Job of each CronJob", lambda state: {run.owner for run in state} == set(POLICIES)
            )
            first = {name: having(started, owner=name)[0] for name in POLICIES}

            def ticked(state, name):
                # Since the first Job of Forbid too, in case a minute began while they were being resumed.
                later = (run for run in having(state, owner=name) if run != first[name])
                return any(run.minute > first["forbid"].minute for run in later)

            jobs.wait("a Job of Allow at the next tick", lambda state: ticked(state, "allow"), seconds=120)
            jobs.wait(
                "a newer Job of Replace, alone",
                lambda state: ticked(state, "replace") and len(having(state, owner="replace")) == 1,
                seconds=120,  # its first Job may be of a later minute than that of Forbid
            )

        # This also shows that the controller has gone on, past the tick of Forbid.
        namespace.patch("CronJob", "suspended", {"spec": {"suspend": False}})
        state = jobs.wait("a Job of the resumed CronJob", lambda state: having(state, owner="suspended"))
    for name in (*POLICIES, "suspended"):  # the namespace may outlive the test
        namespace.delete("CronJob", name)

    forbidden, allowed = having(jobs.ever(), owner="forbid"), having(state, owner="allow")
    assert forbidden == having(state, owner="forbid") == [first["forbid"]], (
        f"Forbid must keep its first Job alone, but had {forbidden}, and has {having(state, owner='forbid')}"
    )
    ticks = (allowed[-1].minute - last_run.replace(second=0)) // MINUTE
    assert first["allow"] in allowed and len(allowed) <= ticks, (
        f"Allow must keep its first Job, and add one at each tick. After {ticks} it has {allowed}"
    )
    return observed.present()
