"""A pod that is merely late is no verdict, whatever the cluster said of it earlier."""

import pytest

from kubematrix.testing.namespace import _has_complaint


def event(second, type, reason, name="late", kind="Pod", message=""):
    subject = {"kind": kind, "name": name}
    when = f"2026-01-01T00:00:{second:02}Z"
    return {"lastTimestamp": when, "type": type, "reason": reason, "involvedObject": subject, "message": message}


@pytest.mark.parametrize(
    ("events", "stands"),
    [
        ([event(2, "Warning", "FailedMount"), event(1, "Normal", "Scheduled")], True),
        ([event(2, "Normal", "Pulling"), event(1, "Warning", "FailedMount")], False),
        ([event(1, "Warning", "FailedMount", message="timed out waiting for the cache")], False),
        ([event(1, "Warning", "FailedScheduling")], False),
        ([event(1, "Warning", "Unhealthy", name="gone")], False),
        ([event(1, "Warning", "FailedCreate", name="web", kind="ReplicaSet")], True),
    ],
)
def test_only_a_warning_that_still_stands_counts(events, stands):
    assert _has_complaint(events, [{"metadata": {"name": "late"}}]) == stands
