"""What the probes share."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from kubematrix.backends.base import RunningCluster
from kubematrix.client.guard import changes_nothing
from kubematrix.client.reply import ApiError, Object, Reply
from kubematrix.client.waiting import WaitExpired, poll
from kubematrix.diff.model import Facts, Gap, Snapshot
from kubematrix.diff.topics import DISCOVERED
from kubematrix.model.errors import ClusterError, NotRun, Unavailable

SETTLE_SECONDS = 60


class Scan:
    def __init__(self, cluster: RunningCluster, cancelled: threading.Event) -> None:
        self.cluster = cluster
        self.api = cluster.api.quiet
        self.api.guard, self._cancelled = self._guard, cancelled
        self.fresh = cluster.access.disposable
        """Whether the cluster has only just started, and may still be setting itself up."""
        self.may_call_deprecated = self.fresh or "cluster-changes" not in cluster.access.lacks
        self.snapshot = Snapshot()
        self.problems: list[str] = []

    def facts(self, topic: str) -> Facts:
        return self.snapshot.facts.setdefault(topic, {})

    def gap(self, topic: str, prefix: str, reason: str) -> None:
        reason = self.api.recorder.scrub(reason).partition("\n")[0][:300]
        self.snapshot.gaps.append(Gap(topic=topic, prefix=prefix, reason=reason))

    @contextmanager
    def or_gap(self, *topics: str, prefix: str = "") -> Iterator[None]:
        """A refusal within is a gap. A wait in vain also makes the diff incomplete, and no answer is an error."""
        try:
            yield
        except (ApiError, NotRun, Unavailable, WaitExpired) as error:
            if isinstance(error, WaitExpired):
                self.problems.append(f"its API server never became ready to tell its {topics[0]}")
            for topic in topics:
                self.gap(topic, prefix, str(error))
                if not prefix:
                    self.snapshot.facts.pop(topic, None)

    def finish(self) -> Snapshot:
        """Every cluster has something of each topic. One that seems not to was misread, or refused it all."""
        snapshot = self.snapshot
        for topic in DISCOVERED:
            if not snapshot.facts.get(topic):
                snapshot.facts.pop(topic, None)
                if not any(gap.topic == topic for gap in snapshot.gaps):
                    self.gap(topic, "", "none were found in what it answered")
        snapshot.gaps.sort(key=lambda gap: (gap.topic, gap.prefix))
        return snapshot

    def document(self, path: str) -> Object:
        """Raises ApiError unless the answer is a JSON object."""
        reply = self.settled("GET", path)
        if not reply.require():
            raise ApiError(reply)
        return reply.body

    def settled(self, method: str, path: str, body: Object | None = None) -> Reply:
        """A fresh API server answers 5xx until its allocators and caches are ready."""
        return poll(
            f"an answer to {method} {path}",
            lambda: self.api.request(method, path, body, seconds=120),
            lambda reply: reply.status < 500 or not self.fresh,
            seconds=SETTLE_SECONDS,
        )

    def _guard(self, method: str, path: str) -> None:
        if self._cancelled.is_set():  # someone's own cluster doesn't stop when we do
            raise ClusterError("the diff was interrupted")
        if not (self.fresh or changes_nothing(method, path)):
            raise NotRun(f"{method} {path} would change the cluster")
