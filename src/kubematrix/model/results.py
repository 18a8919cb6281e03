"""The stored format, results.json. Every view is made from it.

Released files must open in every later release: add fields with defaults, and never rename or remove one.
"""

from collections import Counter, defaultdict
from typing import Annotated, Literal

import msgspec

from kubematrix.model.behaviours import Behaviour, Side
from kubematrix.model.coverage import Figure
from kubematrix.model.versions import Version

FORMAT = 1
MOST_SHARDS = 1000
Outcome = Literal["pass", "fail", "known", "not-run", "error"]
Kind = Literal["request", "wait", "command", "event", "log", "note"]
Depth = Literal["api", "effect"]
OUTCOMES: tuple[Outcome, ...] = ("pass", "fail", "known", "not-run", "error")


class Evidence(msgspec.Struct, kw_only=True, omit_defaults=True):
    """One thing that was seen, with credentials and Secret data removed."""

    kind: Kind
    title: str
    at: float = 0.0
    """Seconds into the test."""
    sent: str = ""
    detail: str = ""
    """The reply, the state last seen, or the output."""
    warnings: list[str] = []


class Result(msgspec.Struct, kw_only=True):
    """A cell: one behaviour on one release."""

    behaviour: str
    version: str
    outcome: Outcome
    expected: Side
    observed: Side | None
    seconds: float = 0.0
    reason: str | None = None
    evidence: list[Evidence] = []
    backend: str = ""
    cluster: str | None = None
    """The name of the cluster that it ran on."""
    started: float = 0.0
    """Seconds into the run."""
    depth: Depth | None = None
    """How far the test saw: the API server's replies alone, or what another component did. Null if unknown."""
    stand_ins: list[str] = []
    """What of ours took the place of a real part, such as a CSI driver or a Node without a kubelet."""


class Column(msgspec.Struct, kw_only=True):
    """A release that the run set out to test."""

    version: str
    requested: str
    backend: str
    gates: dict[str, bool] = {}
    flags: dict[str, dict[str, str]] = {}
    node_version: str | None = None

    @property
    def on_nodes(self) -> Version:
        """The release of its kubelets."""
        return Version.parse(self.node_version or self.version)


class ClusterRecord(msgspec.Struct, kw_only=True):
    """A cluster that the run started, or failed to start. A column can have several."""

    version: str
    requested: str
    backend: str
    ready_seconds: float | None = None
    name: str = ""
    nodes: int = 0
    site: str = ""
    """Where it ran, for a cluster of a remote worker's."""
    started: float = 0.0
    stopped: float | None = None
    """Both in seconds into the run."""
    error: str | None = None
    logs: str | None = None
    """A directory, relative to results.json."""
    kept: bool = False
    """It was left running, with --k8s-keep."""


class Skipped(msgspec.Struct, kw_only=True):
    """A version within a range that was unavailable."""

    requested: str
    reason: str


class Shard(msgspec.Struct, frozen=True, kw_only=True):
    """The part of a column that one run took, with --k8s-shard."""

    version: str
    backend: str
    index: int
    count: Annotated[int, msgspec.Meta(le=MOST_SHARDS)]
    fingerprint: str
    """Of the behaviours from which it was cut. Only shards with the same one add up to a whole."""


class Results(msgspec.Struct, kw_only=True):
    """The results of a kubematrix run."""

    format: int
    complete: bool
    clusters: list[ClusterRecord]
    results: list[Result]
    columns: list[Column] = []
    behaviours: list[Behaviour] = []
    unavailable: list[Skipped] = []
    problems: list[str] = []
    """What went wrong with the run as a whole. Any entry fails it."""
    notes: list[str] = []
    """What the reader should know, though it fails nothing."""
    strict: bool = False
    started: str = ""
    """ISO 8601, in UTC."""
    seconds: float = 0.0
    kubematrix: str = ""
    shards: list[Shard] = []
    coverage: list[Figure] = []
    """Of the bundled behaviours, for the steps that lead to its columns."""

    def missing_shards(self) -> list[str]:
        """A line for each column of which only some shards are here."""
        wholes = defaultdict(set)
        for shard in self.shards:
            wholes[shard.version, shard.backend, shard.count, shard.fingerprint].add(shard.index)
        cuts = Counter(whole[:2] for whole in wholes)
        return [
            f"{version} on {backend} lacks shard {', '.join(lost)}"
            + (". Its shards were not all cut from the same behaviours" if cuts[version, backend] > 1 else "")
            for (version, backend, count, _), found in wholes.items()
            if (lost := [f"{index}/{count}" for index in range(1, count + 1) if index not in found])
        ]

    def sorted_columns(self) -> list[Column]:
        return sorted(self.columns, key=lambda column: (Version.parse(column.version), column.backend))

    def cells(self) -> dict[tuple[str, str, str], Result]:
        """By behaviour, version and back end. An incomplete run lacks some."""
        return {(result.behaviour, result.version, result.backend): result for result in self.results}

    def counts(self, column: Column) -> Counter[Outcome]:
        key = (column.version, column.backend)
        return Counter(result.outcome for result in self.results if (result.version, result.backend) == key)
