"""Decides which cluster starts next, and which test runs next. It does nothing itself."""

from contextlib import suppress
from dataclasses import dataclass, field
from typing import Literal

import msgspec

from kubematrix.backends.pool import Started
from kubematrix.model.spec import Spec
from kubematrix.plugin.jobs import Job

LOCAL = ""
_JOBS_FOR_A_START = 16
"""About as many as run while one cluster starts."""


@dataclass
class Group:
    """The jobs of one spec, and the state of their cluster."""

    spec: Spec
    waiting: list[Job] = field(default_factory=list)
    running: list[Job] = field(default_factory=list)
    state: Literal["unstarted", "starting", "ready", "stopping", "stopped"] = "unstarted"
    site: str = LOCAL
    started: Started | None = None
    failed: bool = False
    longest: float = 0.0
    """The seconds of its longest job."""
    holders: set[object] = field(default_factory=set)
    """The workers that have set-ups to undo before it stops."""

    @property
    def is_done(self) -> bool:
        return self.state == "ready" and not self.waiting and not self.running

    def next_job(self) -> Job | None:
        if self.state != "ready" or not self.waiting:
            return None
        if any(job.alone for job in self.running):
            return next((job for job in self.waiting if job.apart), None)
        return self.waiting[0]

    @property
    def is_exclusive(self) -> bool:
        """Its tests that run alone come first, while no other has to be waited for."""
        return any(job.alone for job in (*self.running, *self.waiting[:1]))


class Dispatcher:
    def __init__(self, jobs: list[Job], max_clusters: int, max_starting: int, in_order: bool) -> None:
        """With `in_order`, clusters start in the order of the jobs. Otherwise the longest-lived come first."""
        self._max_clusters, self._max_starting = max_clusters, max_starting
        self.without_cluster = [job for job in jobs if not job.spec]
        self._group_of: dict[str, Group] = {}
        groups: dict[str, Group] = {}
        for job in jobs:
            if job.spec:
                group = self._group_of[job.nodeid] = groups.setdefault(job.spec.key, Group(job.spec))
                group.waiting.append(job)
        self.groups = list(groups.values())
        self._strands: dict[str, list[Job]] = {}
        """The jobs that one worker runs in a row, by the first. A stand-in for them all is what waits and runs."""
        self._stand_in_of_last: dict[str, Job] = {}
        for group in self.groups:
            own, group.waiting = group.waiting, []
            self._queue(group, own, join=not in_order)
        if not in_order:
            self.groups.sort(key=lambda group: -_least_seconds(group.waiting))

    def group_of(self, job: Job) -> Group | None:
        return self._group_of.get(job.nodeid)

    def to_start(self, sites: list[str]) -> list[Group]:
        """The groups whose clusters may start now, each placed on a site."""
        chosen = []
        for group in (group for group in self.groups if group.state == "unstarted"):
            with_room = [site for site in sites if self._wants(group, site)]
            if not with_room:
                continue
            group.site = min(with_room, key=lambda site: self._count(site, "starting", "ready"))
            group.state = "starting"
            chosen.append(group)
        return chosen

    def to_stop(self) -> list[Group]:
        done = [group for group in self.groups if group.is_done and not group.holders]
        for group in done:
            group.state = "stopping"
        return done

    def next_job(self, site: str, idle_workers: int, file: str | None = None) -> Job | None:
        """Takes the longest job that one of this site's idle workers can run now. It has the fixtures of `file`."""
        offers = [job for group in self.groups if group.site == site and (job := group.next_job())]
        # Short jobs must leave the cores to the starts, and a worker to the long job behind each. They can run later,
        # when those long ones are only waiting.
        starting = [group for group in self.groups if group.site == site and group.state == "starting"]
        if len(starting) >= min(self._max_starting, idle_workers):
            longest = max((group.longest for group in starting), default=0)
            offers = [job for job in offers if job.alone or 2 * job.seconds >= longest]
        if not offers:
            return self.without_cluster.pop(0) if self.without_cluster else None
        # A job that runs alone holds up the rest of its cluster's, so it comes first.
        job = max(offers, key=lambda job: (job.alone, bool(file) and job.users_file == file, job.seconds))
        self.begin(job)
        return job

    def strand_of(self, job: Job) -> list[Job]:
        """All that its worker must run, for a job from `next_job`."""
        return self._strands.get(job.nodeid, [job])

    def begin(self, job: Job) -> None:
        if group := self.group_of(job):
            with suppress(ValueError):  # a plugin may run a test twice
                group.waiting.remove(job)
            group.running.append(job)

    def finish(self, job: Job) -> None:
        if group := self.group_of(job):
            ended = self._stand_in_of_last.pop(job.nodeid, job)
            group.running = [other for other in group.running if other is not ended]

    def put_back(self, jobs: list[Job]) -> None:
        """For what a crashed worker had left of one job or strand."""
        self.finish(jobs[-1])
        if group := self.group_of(jobs[0]):
            self._queue(group, jobs, join=True)
            if group.state == "stopped":  # lost with its site
                group.state = "unstarted"
        else:
            self.without_cluster += jobs

    def lose(self, site: str) -> None:
        """The clusters of this site have died with their owner: those with work left start again."""
        for group in self.groups:
            if group.site == site and group.state in ("starting", "ready", "stopping"):
                group.state, group.started = "unstarted" if group.waiting else "stopped", None

    @property
    def has_waiting(self) -> bool:
        return bool(self.without_cluster) or any(group.waiting for group in self.groups)

    @property
    def has_clusters(self) -> bool:
        return any(group.state in ("starting", "ready", "stopping") for group in self.groups)

    def _queue(self, group: Group, jobs: list[Job], *, join: bool) -> None:
        if strand := [job for job in jobs if job.scoped and join]:
            stand_in = msgspec.structs.replace(
                strand[0],
                alone=any(job.alone for job in strand),
                apart=all(job.apart for job in strand),
                seconds=sum(job.seconds for job in strand),
            )
            self._strands[stand_in.nodeid], self._stand_in_of_last[strand[-1].nodeid] = strand, stand_in
            jobs = [stand_in, *(job for job in jobs if not job.scoped)]
        group.waiting = sorted([*jobs, *group.waiting], key=lambda job: (not job.alone, -job.seconds))
        group.longest = max(job.seconds for job in group.waiting)

    def _wants(self, new: Group, site: str) -> bool:
        """Not while its workers have plenty to do: even an idle cluster takes processor time from them."""
        live = [group for group in self.groups if group.site == site and group.state in ("starting", "ready")]
        if len(new.waiting) < _JOBS_FOR_A_START:  # a short-lived one fills the time in which tests run one by one
            live = [group for group in live if not group.is_exclusive]
        backlog = sum(len(group.waiting) for group in live)
        return (
            self._count(site, "starting", "ready", "stopping") < self._max_clusters
            and self._count(site, "starting") < self._max_starting
            and backlog < _JOBS_FOR_A_START * self._max_starting
        )

    def _count(self, site: str, *states: str) -> int:
        return sum(group.site == site and group.state in states for group in self.groups)


def _least_seconds(jobs: list[Job]) -> float:
    """How long a cluster lives, given workers enough."""
    alone = sum(job.seconds for job in jobs if job.alone)
    afterwards = max((job.seconds for job in jobs if not job.alone and not job.apart), default=0)
    beside = max((job.seconds for job in jobs if job.apart), default=0)
    return max(alone + afterwards, beside)
