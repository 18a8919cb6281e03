"""A rehearsal's findings, as an assessment's."""

from collections.abc import Iterator

from kubematrix.assess.results import Finding, Severity
from kubematrix.model.objects import ObjectRef
from kubematrix.model.versions import Version
from kubematrix.upgrade.findings import REMEDIES, Kind, Report

_SEVERITIES: dict[Kind, Severity] = {
    **{"lost": "blocker", "unreadable": "blocker", "unsettled": "blocker", "drain-blocked": "blocker"},
    **{"rolled": "warning", "restarted": "warning", "requests-lost": "warning", "warning": "note", "changed": "note"},
}


def from_rehearsal(report: Report) -> Iterator[Finding]:
    told = set()
    for step in report.steps:
        for found in step.findings:
            if (key := (found.kind, found.object)) not in told:
                told.add(key)
                kind, _, name = found.object.partition(" ")
                namespace, _, name = name.rpartition("/")
                yield Finding(
                    severity=_SEVERITIES[found.kind],
                    release=str(Version.parse(step.new).line),
                    source="rehearsal",
                    object=ObjectRef(kind=kind, namespace=namespace or None, name=name),
                    message=f"{found.kind} with the upgrade of {step.part}: {found.detail}",
                    remedy=REMEDIES[found.kind],
                )
