import json
from datetime import UTC, datetime, timedelta

import pytest

from kubematrix.parts.own_components import own_apiserver

from .kubeadm import PROGRAMS_ONLY

POLICY = {"apiVersion": "audit.k8s.io/v1", "kind": "Policy", "rules": [{"level": "Metadata", "verbs": ["create"]}]}


@pytest.mark.behaviour(
    "components/audit-log-retention",
    default="1.36",
    docs="https://kubernetes.io/docs/tasks/debug/debug-cluster/audit/#log-backend",
    breaking=True,
    remedy="To keep every rotated audit log, set --audit-log-maxage=0 and --audit-log-maxbackup=0.",
    seconds=15,
    **PROGRAMS_ONLY,
)
def test_audit_log_retention(cluster, observed, tmp_path_factory):
    """By default the API server MUST delete rotated audit logs beyond the newest 100, and those older than 366 days."""

    def kept(ages, flags):
        """The ages in days of the logs that are left once the oldest has gone, which is the last to go."""
        folder, now = tmp_path_factory.mktemp("audit"), datetime.now(UTC)
        logs = {age: folder / f"audit-{now - timedelta(age):%Y-%m-%dT%H-%M-%S}.000.log" for age in ages}
        for log in logs.values():
            log.touch()
        audited = {"audit-log-path": str(folder / "audit.log"), "audit-policy-file": "{files}/policy.json"}
        with own_apiserver(cluster, audited | flags, {"policy.json": json.dumps(POLICY)}):
            cluster.until("the oldest log to be deleted", lambda: not logs[max(ages)].exists())
        return [age for age, log in logs.items() if log.exists()]

    recent = list(range(1, 104))
    # The flag dooms one log on every release, which shows that the server has tidied up.
    left = kept([*recent, 500], {"audit-log-maxage": "400"})
    if left == recent:
        return observed.absent("all 103 recent logs stay")
    assert left == recent[:100]
    assert kept([365, 367], {}) == [365]
    return observed.present()
