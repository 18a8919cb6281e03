"""Rehearses an upgrade in place, on a native cluster of its own."""

from kubematrix.upgrade.findings import Finding, Report, Step
from kubematrix.upgrade.rehearsal import Options, rehearse
from kubematrix.upgrade.route import route

__all__ = ["Finding", "Options", "Report", "Step", "rehearse", "route"]
