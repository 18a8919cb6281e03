"""The controller's side of a run on xdist: a scheduler that follows the dispatcher."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from itertools import groupby

import msgspec
import pytest

from kubematrix.options.settings import Settings
from kubematrix.plugin import messages, private
from kubematrix.plugin.cluster_manager import ClusterManager
from kubematrix.plugin.dispatch import LOCAL
from kubematrix.plugin.jobs import Job
from kubematrix.plugin.private import Node
from kubematrix.plugin.prompt import ControllersEnd
from kubematrix.plugin.remote import Link


class Distributed:
    def __init__(
        self, settings: Settings, fleet: ClusterManager, lacks: dict[str, str], prompt: ControllersEnd | None = None
    ) -> None:
        self._prompt = prompt
        self._settings, self._clusters, self._lacks = settings, fleet, lacks
        self._links: dict[Node, Link] = {}
        self._scheduler = Scheduler(fleet, self._links)

    @pytest.hookimpl(optionalhook=True)
    def pytest_configure_node(self, node: Node) -> None:
        private.require_xdist(node.config, node)
        link = self._links[node] = Link(private.new_channel(node), self._clusters.pool.problems)
        link.on_message = partial(self._hear, node)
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

    @pytest.hookimpl(optionalhook=True, specname="pytest_testnodedown")
    def pytest_free_the_terminal(self, node: Node) -> None:
        if self._prompt and node in self._links:
            self._prompt.lose(self._links[node])

    def _hear(self, node: Node, message: messages.Message) -> None:
        if not isinstance(message, messages.Prompt):
            self._scheduler.hear(node, message)
        elif self._prompt:
            self._prompt.hear(self._links[node], message)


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
        self._last_file: dict[Node, str | None] = {}
        self._undoing: dict[Node, set[str]] = defaultdict(set)
        self._leaving: set[Node] = set()
        self._orphans: list[int] = []
        """What a crashed worker had left. It waits for the next turn, as a plugin may add the crashed test."""
        self._crashed: int | None = None
        fleet.on_change = self._wake

    @property
    def config(self) -> pytest.Config:
        """pytest-rerunfailures reads it whenever a worker crashes."""
        config: pytest.Config = next(iter(self._links)).config
        return config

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
        return self.collection_is_completed and not work and not self._orphans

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
            self._settle_crash()
            self._clusters.advance()
            for node, site in self._site_of.items():
                self._order_undoing(node)
                if not self._assigned[node] and not self._undoing[node] and private.takes_work(node):
                    self._give_work(node, site)

    def hear(self, node: Node, message: messages.Message) -> None:
        """In execnet's thread, and so before xdist's own learns that the test which sent it has ended."""
        with self._clusters.changed:
            groups = {group.spec.key: group for group in self._clusters.dispatcher.groups}
            match message:
                case messages.Holding(key):
                    groups[key].holders.add(node)
                case messages.Undone(key):
                    groups[key].holders.discard(node)
                    self._undoing[node].discard(key)
                case messages.Leaving():
                    self._leaving.add(node)
        self._wake()

    def mark_test_complete(self, node: Node, item_index: int, duration: float = 0) -> None:
        if item_index in self._assigned[node]:
            self._assigned[node].remove(item_index)
            if job := self._jobs.get(item_index):
                self._clusters.finish(job)
            self.schedule()

    def mark_test_pending(self, item: str) -> None:
        """For pytest-rerunfailures, right after `remove_node`."""
        self._orphans.insert(0, self._index[item])

    def remove_pending_tests_from_node(self, node: Node, indices: Sequence[int]) -> None:
        self.schedule()

    def remove_node(self, node: Node) -> str | None:
        """Returns the test that a crashed worker was running."""
        with self._clusters.changed:
            self._settle_crash()
            assigned, site = self._assigned.pop(node), self._site_of.pop(node, None)
            self._crashed, self._orphans = assigned[0] if assigned else None, assigned[1:]
            for group in self._clusters.dispatcher.groups:
                group.holders.discard(node)
            if site and self._clusters.sites.get(site) is self._links[node]:
                self._hand_over(site)
        self._wake()
        return self._collection[assigned[0]] if assigned and self._collection else None

    def _settle_crash(self) -> None:
        crashed, orphans, self._crashed, self._orphans = self._crashed, self._orphans, None, []
        if crashed in self._jobs:
            if orphans:
                self._clusters.dispatcher.put_back([self._jobs[index] for index in orphans])
            if crashed not in orphans:
                self._clusters.finish(self._jobs[crashed], crashed=True)
        elif orphans:
            self._plain.append(orphans)

    def _order_undoing(self, node: Node) -> None:
        if is_leaving := node in self._leaving:
            if any(indices for other, indices in self._assigned.items() if other not in self._leaving):
                return
        elif self._assigned[node] or not private.takes_work(node):
            return
        for group in self._clusters.dispatcher.groups:
            if node in group.holders and (is_leaving or group.is_done) and group.spec.key not in self._undoing[node]:
                self._undoing[node].add(group.spec.key)
                self._links[node].send(messages.Undo(group.spec.key))
                if not is_leaving:
                    self._send(node, [])

    def _give_work(self, node: Node, site: str) -> None:
        dispatcher = self._clusters.dispatcher
        idle = sum(other == site and not self._assigned[worker] for worker, other in self._site_of.items())
        if job := dispatcher.next_job(site, idle, self._last_file.get(node)):
            strand = dispatcher.strand_of(job)
            indices, self._last_file[node] = [self._index[one.nodeid] for one in strand], strand[-1].users_file
            if (group := dispatcher.group_of(job)) and group.started:
                for one in strand:
                    self._links[node].send(messages.UseCluster(one.nodeid, group.started))
        elif self._plain:
            indices = self._plain.pop(0)
        else:
            return
        self._assigned[node] = indices
        self._send(node, indices)

    def _send(self, node: Node, indices: list[int]) -> None:
        with suppress(OSError):  # the worker has crashed, and remove_node follows
            private.send_tests(node, indices, len(self._index))

    def _hand_over(self, site: str) -> None:
        del self._clusters.sites[site]
        self._clusters.dispatcher.lose(site)
        if heir := next((node for node, other in self._site_of.items() if other == site), None):
            self._clusters.sites[site] = self._links[heir]

    def _wake(self) -> None:
        private.wake_scheduler(next(iter(self._links)))
