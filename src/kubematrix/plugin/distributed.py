"""The controller's side of a run on xdist: a scheduler that follows the dispatcher."""

from collections.abc import Sequence
from contextlib import suppress
from itertools import groupby

import msgspec
import pytest

from kubematrix.options.settings import Settings
from kubematrix.plugin import messages, private
from kubematrix.plugin.cluster_manager import ClusterManager
from kubematrix.plugin.dispatch import LOCAL
from kubematrix.plugin.jobs import Job
from kubematrix.plugin.private import Node
from kubematrix.plugin.remote import Link


class Distributed:
    def __init__(self, settings: Settings, fleet: ClusterManager, lacks: dict[str, str]) -> None:
        self._settings, self._clusters, self._lacks = settings, fleet, lacks
        self._links: dict[Node, Link] = {}
        self._scheduler = Scheduler(fleet, self._links)

    @pytest.hookimpl(optionalhook=True)
    def pytest_configure_node(self, node: Node) -> None:
        private.require_xdist(node.config, node)
        link = self._links[node] = Link(private.new_channel(node), self._clusters.pool.problems)
        node.workerinput[messages.WORKER_INPUT] = {
            "settings": msgspec.json.encode(self._settings),
            "site": messages.this_site(),
            "lacks": self._lacks,
            "channel": link.channel,
        }

    def pytest_keyboard_interrupt(self) -> None:
        # Ctrl-C reaches local workers too, but SIGTERM and remote machines get no such help.
        for node, link in self._links.items():
            if link.collected and private.takes_work(node):
                link.send(messages.Abandon())

    @pytest.hookimpl(optionalhook=True, tryfirst=True)
    def pytest_xdist_make_scheduler(self) -> "Scheduler":
        return self._scheduler

    @pytest.hookimpl(optionalhook=True)
    def pytest_testnodedown(self, error: object) -> None:
        # A worker tears down its session's fixtures after its last test, so no test can be charged with a failure.
        if error and self._scheduler.tests_finished:
            cause = str(error).strip().rpartition("\n")[2]
            self._clusters.pool.problems.append(f"a worker failed after its last test, as in a teardown: {cause}")


class Scheduler:
    """Implements xdist's Scheduling protocol. Work begins as soon as one worker has collected."""

    def __init__(self, fleet: ClusterManager, links: dict[Node, Link]) -> None:
        self._clusters, self._links = fleet, links
        self._assigned: dict[Node, list[int]] = {}
        self._site_of: dict[Node, str] = {}
        self._collection: list[str] | None = None
        self._index: dict[str, int] = {}
        self._jobs: dict[int, Job] = {}
        self._plain: list[list[int]] = []
        """The tests that want no cluster, file by file."""
        fleet.on_change = self._wake

    @property
    def nodes(self) -> list[Node]:
        return list(self._assigned)

    @property
    def collection_is_completed(self) -> bool:
        return self._collection is not None

    @property
    def has_pending(self) -> bool:
        return any(self._assigned.values()) or len(self._site_of) > 1

    @property
    def tests_finished(self) -> bool:
        with self._clusters.changed:
            dispatcher = self._clusters.dispatcher
            work = self._plain or any(self._assigned.values()) or dispatcher.has_waiting or dispatcher.has_clusters
        return self.collection_is_completed and not work

    def add_node(self, node: Node) -> None:
        self._assigned[node] = []

    def add_node_collection(self, node: Node, collection: Sequence[str], group_names: object = None) -> None:
        collected = self._links[node].collected
        assert collected
        if self._collection is not None and list(collection) != self._collection:
            different = sorted(set(collection) ^ set(self._collection))[:3] or "their order"
            raise pytest.UsageError(
                f"the workers collected different tests ({different}). Make the ids stable, or use -n 0."
            )
        site = self._site_of[node] = LOCAL if collected.site == messages.this_site() else collected.site
        with self._clusters.changed:
            self._clusters.sites.setdefault(site, self._clusters.pool if site == LOCAL else self._links[node])
        if self._collection is None:
            self._collection = list(collection)
            self._index = {nodeid: index for index, nodeid in enumerate(collection)}
            self._jobs = {self._index[job.nodeid]: job for job in collected.jobs}
            plain = [index for index in range(len(collection)) if index not in self._jobs]
            self._plain = [list(file) for _, file in groupby(plain, lambda index: collection[index].partition("::")[0])]
            self._clusters.plan(collected.jobs, serial=False)
        collected.jobs = []

    def schedule(self) -> None:
        with self._clusters.changed:
            self._clusters.advance()
            for node, site in self._site_of.items():
                if not self._assigned[node] and private.takes_work(node):
                    self._give_work(node, site)

    def mark_test_complete(self, node: Node, item_index: int, duration: float = 0) -> None:
        if item_index in self._assigned[node]:
            self._assigned[node].remove(item_index)
            if job := self._jobs.get(item_index):
                self._clusters.finish(job)
            self.schedule()

    def mark_test_pending(self, item: str) -> None:
        raise pytest.UsageError("kubematrix never runs a crashed test again. Turn off the plugin that asks for it.")

    def remove_pending_tests_from_node(self, node: Node, indices: Sequence[int]) -> None:
        self.schedule()

    def remove_node(self, node: Node) -> str | None:
        """Returns the test that a crashed worker was running."""
        assigned = self._assigned.pop(node)
        crashed = assigned.pop(0) if assigned else None
        site = self._site_of.pop(node, None)
        if assigned:
            self._plain.append(assigned)
        with self._clusters.changed:
            if site and self._clusters.sites.get(site) is self._links[node]:
                self._hand_over(site)
            if crashed in self._jobs:
                self._clusters.finish(self._jobs[crashed], crashed=True)
        self.schedule()
        return None if crashed is None or self._collection is None else self._collection[crashed]

    def _give_work(self, node: Node, site: str) -> None:
        dispatcher = self._clusters.dispatcher
        idle = sum(other == site and not self._assigned[worker] for worker, other in self._site_of.items())
        if job := dispatcher.next_job(site, idle):
            indices = [self._index[job.nodeid]]
            if (group := dispatcher.group_of(job)) and group.started:
                self._links[node].send(messages.UseCluster(job.nodeid, group.started))
        elif self._plain:
            indices = self._plain.pop(0)
        else:
            return
        self._assigned[node] = indices
        with suppress(OSError):  # the worker has crashed, and remove_node follows
            private.send_tests(node, indices, len(self._index))

    def _hand_over(self, site: str) -> None:
        del self._clusters.sites[site]
        self._clusters.dispatcher.lose(site)
        if heir := next((node for node, other in self._site_of.items() if other == site), None):
            self._clusters.sites[site] = self._links[heir]

    def _wake(self) -> None:
        private.wake_scheduler(next(iter(self._links)))
