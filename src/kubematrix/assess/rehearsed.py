"""A rehearsal's findings, as an assessment's."""

from collections.abc import Iterator

from kubematrix.assess.results import Finding, Severity
from kubematrix.model.objects import ObjectRef
from kubematrix.model.versions import Version
from kubematrix.upgrade.findings import Kind, Report

_MEANINGS: dict[Kind, tuple[Severity, str]] = {
    "lost": ("blocker", "Keep a copy, and make it again after the upgrade."),
    "unreadable": ("blocker", "Migrate or remove it before the upgrade."),
    "unsettled": ("blocker", "Find the cause with `kubematrix upgrade --k8s-keep`."),
    "drain-blocked": ("blocker", "Add a replica, or allow one pod to be unavailable."),
    "rolled": ("warning", "Plan for its pods to be replaced."),
    "restarted": ("warning", "Plan for its containers to restart."),
    "requests-lost": ("warning", "Run two replicas or more, with a readiness probe and a disruption budget."),
    "warning": ("note", "Do as the server advises."),
    "changed": ("note", "Expect a GitOps tool to show this as drift."),
}


def from_rehearsal(report: Report) -> Iterator[Finding]:
    told = set()
    for step in report.steps:
        for found in step.findings:
            if (key := (found.kind, found.object)) not in told:
                told.add(key)
                kind, _, name = found.object.partition(" ")
                namespace, _, name = name.rpartition("/")
                severity, remedy = _MEANINGS[found.kind]
                yield Finding(
                    severity=severity,
                    release=str(Version.parse(step.new).line),
                    source="rehearsal",
                    object=ObjectRef(kind=kind, namespace=namespace or None, name=name),
                    message=f"{found.kind} with the upgrade of {step.part}: {found.detail}",
                    remedy=remedy,
                )
