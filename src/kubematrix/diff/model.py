"""The stored format of a diff. As with results.json: add fields with defaults, and never rename or remove one."""

from typing import Literal

import msgspec

from kubematrix.model.behaviours import Side as Observation
from kubematrix.model.results import Outcome

FORMAT = 1
NOT_SHOWN = "(not shown)"
"""In place of a value that may be private. It differs from no other value."""
HIDDEN = {"help": "hidden"}
"""All that is known of a flag that a program takes, but doesn't list."""
Harm = Literal["workloads", "access", "settings", "gates"]
HARMS: tuple[Harm, ...] = ("workloads", "access", "settings", "gates")
Facts = dict[str, dict[str, str]]
"""What is known of a topic: by subject (a type, a flag, a role), then by aspect (a field, its default, a resource)."""


class Gap(msgspec.Struct, frozen=True, kw_only=True):
    """Something that could not be seen, and that is therefore neither added nor removed."""

    topic: str
    prefix: str = ""
    """The words with which its subjects begin. Empty for the whole topic."""
    reason: str

    def covers(self, subject: str) -> bool:
        """By whole words: "v1 Service" is not about "v1 ServiceAccount"."""
        return not self.prefix or f"{subject} ".startswith(f"{self.prefix.rstrip()} ")


class Snapshot(msgspec.Struct, kw_only=True):
    """What a cluster and its programs tell about themselves."""

    facts: dict[str, Facts] = {}
    """By topic."""
    gaps: list[Gap] = []
    metrics_checked: bool = False
    """Whether `facts` also has those of the other side's metrics that this API server has, but had not yet used."""
    hidden_flags_checked: bool = False
    """Whether `facts` also has the flags that --help hides."""


class Seen(msgspec.Struct, kw_only=True, omit_defaults=True):
    """A behaviour on one side."""

    outcome: Outcome
    observed: Observation | None = None
    reason: str | None = None
    must: str = ""
    breaking: bool = False
    caveats: list[str] = []
    """As in the matrix: API only, stand-in."""
    tags: tuple[str, ...] = ()
    remedy: str = ""


class Side(msgspec.Struct, kw_only=True):
    version: str
    backend: str
    context: str = ""
    """The kubeconfig's context, where one was named."""
    behaviours: dict[str, Seen] | None = None
    snapshot: Snapshot | None = None
    problems: list[str] = []


class Change(msgspec.Struct, kw_only=True):
    topic: str
    kind: Literal["removed", "changed", "added"]
    subject: str
    aspect: str | None = None
    """None where the whole subject came or went."""
    before: str | None = None
    after: str | None = None
    breaking: bool = False
    """It can break what worked before."""
    note: str = ""
    harm: Harm | None = None
    """For one that can break: what it reaches, from the most users to the fewest."""
    remedy: str = ""
    """For a breaking behaviour that arrives."""


class Diff(msgspec.Struct, kw_only=True):
    """What changes from `before` to `after`."""

    format: int
    complete: bool
    """False if a run behind it broke or did not finish, as each side's `problems` say, or if nothing was compared."""
    compared: list[str]
    """The topics that both sides have."""
    changes: list[Change]
    gaps: list[Gap]
    notes: list[str] = []
    before: Side
    after: Side
