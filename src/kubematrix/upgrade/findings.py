"""What a rehearsal found. `upgrade --json` prints these, so add fields and never rename one."""

from typing import Literal

import msgspec

FORMAT = 1
Kind = Literal[
    "lost", "unreadable", "rolled", "restarted", "unsettled", "changed", "warning", "drain-blocked", "requests-lost"
]
DISRUPTIVE: tuple[Kind, ...] = (
    "lost",
    "unreadable",
    "rolled",
    "restarted",
    "unsettled",
    "drain-blocked",
    "requests-lost",
)
REMEDIES: dict[Kind, str] = {
    "lost": "Keep a copy, and make it again after the upgrade.",
    "unreadable": "Migrate or remove it before the upgrade.",
    "unsettled": "Find the cause with `kubematrix upgrade --k8s-keep`.",
    "drain-blocked": "Add a replica, or allow one pod to be unavailable.",
    "rolled": "Plan for its pods to be replaced.",
    "restarted": "Plan for its containers to restart.",
    "requests-lost": "Run two replicas or more, with a readiness probe and a disruption budget.",
    "warning": "Replace or remove what the warning names.",
    "changed": "Expect a GitOps tool to show this as drift.",
}
TOLERATED_FAILURES = 3
"""Of one Service's requests in one step, or one in a hundred if that is more."""
CONTROL_PLANE = "control plane"


class Finding(msgspec.Struct, frozen=True):
    kind: Kind
    object: str
    """As in "Deployment shop/web"."""
    detail: str


class Requests(msgspec.Struct, kw_only=True):
    """To one Service, during one step."""

    service: str
    sent: int = 0
    failed: int = 0
    first_failure: str | None = None

    def loss(self) -> list[Finding]:
        """A few fail whenever an endpoint leaves before every proxy knows."""
        if self.failed <= max(TOLERATED_FAILURES, self.sent // 100):
            return []
        return [Finding("requests-lost", f"Service {self.service}", f"{self.failed} of {self.sent} requests failed")]


class Step(msgspec.Struct, kw_only=True):
    part: str
    """CONTROL_PLANE, or a node's name."""
    old: str = msgspec.field(name="from")
    new: str = msgspec.field(name="to")
    findings: list[Finding] = []
    requests: list[Requests] = []
    drained: list[str] = []
    """The pods that our own drain moved, which is no finding."""
    seconds: float = 0.0


class Report(msgspec.Struct, kw_only=True):
    format: int = FORMAT
    route: list[str]
    quiet: bool = False
    """It came to its end with no disruptive finding."""
    error: str | None = None
    """Why it was aborted, if so."""
    objects: int = 0
    stand_in_images: list[str] = []
    """The images that ours stood in for."""
    notes: list[str] = []
    steps: list[Step] = []

    def disruptions(self) -> list[Finding]:
        return [finding for step in self.steps for finding in step.findings if finding.kind in DISRUPTIVE]
