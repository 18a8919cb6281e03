"""What an assessment found. `assess --json` prints this, so add fields and never rename one."""

from typing import Literal

import msgspec

from kubematrix.model.objects import ObjectRef

Severity = Literal["blocker", "warning", "note"]
SEVERITIES: tuple[Severity, ...] = ("blocker", "warning", "note")
Verdict = Literal["blocked", "attention", "ready"]


class Finding(msgspec.Struct, frozen=True, kw_only=True):
    severity: Severity
    release: str | None = None
    """The first minor of the route at which it happens. None where it is wrong already."""
    source: str
    behaviour: str | None = None
    object: ObjectRef
    message: str
    remedy: str
    origin: str | None = None
    """The chart, kustomization or Helm release that the object is part of."""
    gate: str | None = None
    links: tuple[str, ...] = ()
    breaks_in: str | None = None
    """A minor beyond the route, for what the route only warns of."""


class NotChecked(msgspec.Struct, frozen=True):
    what: str
    reason: str


class Ignored(msgspec.Struct, frozen=True):
    finding: Finding
    reason: str


class Assessment(msgspec.Struct, kw_only=True):
    format: int = 1
    complete: bool = False
    verdict: Verdict = "attention"
    route: list[str] = []
    """Exact releases, or a minor where none could be had."""
    objects: int = 0
    findings: list[Finding] = []
    not_checked: list[NotChecked] = []
    errors: list[str] = []
    """Why it is not complete."""
    ignored: list[Ignored] = []
    stale_ignores: list[str] = []
    notes: list[str] = []

    def conclude(self) -> None:
        self.complete = not self.errors
        severities = {finding.severity for finding in self.findings}
        needs_attention = "warning" in severities or self.not_checked or self.errors
        self.verdict = "blocked" if "blocker" in severities else "attention" if needs_attention else "ready"

    def status(self, fail_on: Severity) -> int:
        if not self.complete:
            return 2
        return int(self.verdict == "blocked" or (fail_on == "warning" and self.verdict == "attention"))
