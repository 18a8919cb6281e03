"""Where a run's time went: a lane for each cluster."""

from collections import defaultdict
from dataclasses import dataclass
from itertools import accumulate

from kubematrix.model.results import ClusterRecord, Result, Results
from kubematrix.model.versions import Version

WIDTH = 400
"""Of a lane's picture, in its own units. Its height is 1."""
_STEPS = (1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600)


@dataclass
class Lane:
    cluster: ClusterRecord
    tests: list[Result]
    start: float
    ready: float
    end: float
    load: list[int]
    """How many tests ran, at each unit of the width."""


class RunTimeline:
    def __init__(self, results: Results) -> None:
        ends = [result.started + result.seconds for result in results.results]
        self.seconds = max([results.seconds, *ends, *(cluster.stopped or 0 for cluster in results.clusters)])
        by_cluster = defaultdict(list)
        for result in results.results:
            by_cluster[result.cluster, result.version].append(result)
        clusters = sorted(results.clusters, key=lambda cluster: (cluster.started, Version.parse(cluster.version)))
        self.lanes = [self._lane(c, by_cluster[c.name, c.version]) for c in clusters] if self.seconds > 0 else []
        self.peak = max([1, *(max(lane.load) for lane in self.lanes)])
        longest = {result.behaviour: result for result in sorted(results.results, key=lambda result: result.seconds)}
        self.slowest = sorted((r for r in longest.values() if r.seconds), key=lambda result: -result.seconds)[:5]

    @property
    def ticks(self) -> list[tuple[float, str]]:
        """Each as a percentage of the width, with its label."""
        step = next((step for step in _STEPS if self.seconds / step <= 5), self.seconds / 5)
        moments = [step * number for number in range(5) if step * number < self.seconds * 0.9]
        return [(round(100 * moment / self.seconds, 2), duration(moment)) for moment in moments]

    def outline(self, lane: Lane) -> str:
        """An SVG path around its load."""
        steps = [
            f"H{x}V{1 - count / self.peak:.3g}"
            for x, (before, count) in enumerate(zip([0, *lane.load], lane.load, strict=False))
            if count != before
        ]
        return f"M0 1{''.join(steps)}Z"

    def _lane(self, cluster: ClusterRecord, tests: list[Result]) -> Lane:
        changes = [0] * (WIDTH + 2)
        for test in tests:
            first = int(self._x(test.started))
            changes[first] += 1
            changes[max(int(self._x(test.started + test.seconds)), first + 1)] -= 1
        start, end = self._x(cluster.started), self._x(self.seconds if cluster.stopped is None else cluster.stopped)
        end = max(start, end)
        ready = end if cluster.ready_seconds is None else self._x(cluster.started + cluster.ready_seconds)
        return Lane(cluster, tests, start, max(start, ready), end, list(accumulate(changes)))

    def _x(self, moment: float) -> float:
        return round(min(max(moment / self.seconds, 0), 1) * WIDTH, 1)


def duration(seconds: float) -> str:
    if seconds < 10:
        return f"{round(seconds, 1):g} s"
    minutes, rest = divmod(round(seconds), 60)
    if minutes >= 60:
        return f"{minutes // 60} h {minutes % 60} min".removesuffix(" 0 min")
    return f"{minutes} min {rest} s".removesuffix(" 0 s") if minutes else f"{rest} s"
