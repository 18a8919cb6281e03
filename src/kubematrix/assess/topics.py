"""One trouble shows in several ways: in a release, in its live object and in their traces. Each is told once."""

from collections.abc import Iterable
from typing import NamedTuple

from kubematrix.assess.results import SEVERITIES, Finding
from kubematrix.model.versions import Version

API = "its API version"
_BEST_FIRST = ("manifest", "helm-release", "last-applied", "managed-fields", "live-object")


class Candidate(NamedTuple):
    topic: str
    finding: Finding
    is_minor: bool = False
    """Any other on its topic says more."""


def api_topic(manager: str) -> str:
    """kubectl and Helm leave a better trace of their own. Any other writer is a further thing to mend."""
    return API if not manager or manager.startswith(("kubectl", "helm")) else f"{API}, by {manager}"


def distinct(candidates: Iterable[Candidate]) -> list[Finding]:
    def rank(candidate: Candidate) -> tuple[int, bool, Version, int]:
        finding = candidate.finding
        source = _BEST_FIRST.index(finding.source) if finding.source in _BEST_FIRST else 0
        return SEVERITIES.index(finding.severity), candidate.is_minor, _release(finding), source

    best: dict[tuple[str | None, ...], Finding] = {}
    for topic, finding, _ in sorted(candidates, key=rank):
        overlay = None if finding.source == "helm-release" else finding.origin
        best.setdefault((finding.object.file, overlay, finding.object.title, topic), finding)
    return list(best.values())


def in_order(findings: Iterable[Finding]) -> list[Finding]:
    """What must be done first comes first."""

    def place(finding: Finding) -> tuple[Version, int, str, str, int, str]:
        ref, severity = finding.object, SEVERITIES.index(finding.severity)
        when = Version.parse(finding.breaks_in) if finding.breaks_in else _release(finding)
        return when, severity, finding.origin or "", ref.file or "", ref.line or 0, ref.title

    return sorted(findings, key=place)


def _release(finding: Finding) -> Version:
    return Version.parse(finding.release or "1.0")
