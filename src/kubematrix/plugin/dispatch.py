"""Decides which cluster starts next, and which test runs next. It does nothing itself."""

from dataclasses import dataclass, field
from typing import Literal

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
        for group in self.groups:
            group.waiting.sort(key=lambda job: (not job.alone, -job.seconds))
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
        done = [group for group in self.groups if group.state == "ready" and not group.waiting and not group.running]
        for group in done:
            group.state = "stopping"
        return done

    def next_job(self, site: str, idle_workers: int) -> Job | None:
        """Takes the longest job that one of this site's idle workers can run now."""
        offers = [job for group in self.groups if group.site == site and (job := group.next_job())]
        # Short jobs must leave the cores to the starts, and a worker to the long job behind each. They can run later,
        # when those long ones are only waiting.
        starting = [group for group in self.groups if group.site == site and group.state == "starting"]
        if len(starting) >= min(self._max_starting, idle_workers):
            longest = max((job.seconds for group in starting for job in group.waiting), default=0)
            offers = [job for job in offers if job.alone or 2 * job.seconds >= longest]
        if not offers:
            return self.without_cluster.pop(0) if self.without_cluster else None
        # A job that runs alone holds up the rest of its cluster's, so it comes first.
        job = max(offers, key=lambda job: (job.alone, job.seconds))
        self.begin(job)
        return job

    def begin(self, job: Job) -> None:
        if group := self.group_of(job):
            group.waiting = [other for other in group.waiting if other is not job]
            group.running.append(job)

    def finish(self, job: Job) -> None:
        if group := self.group_of(job):
            group.running = [other for other in group.running if other is not job]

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
