"""The audit log of an API server of the test's own."""

import json
from contextlib import contextmanager

from kubematrix.parts.own_components import own_apiserver


@contextmanager
def audited_apiserver(cluster, log, **rule):
    """It writes to the path `log` the requests that this one rule takes."""
    policy = {"apiVersion": "audit.k8s.io/v1", "kind": "Policy", "rules": [{"level": "Metadata", **rule}]}
    flags = {"audit-policy-file": "{files}/policy.json", "audit-log-path": str(log)}
    with own_apiserver(cluster, flags, {"policy.json": json.dumps(policy)}) as server:
        yield server


def audit_events(log):
    """The last line may be half written."""
    return [json.loads(line) for line in log.read_text().split("\n")[:-1]] if log.exists() else []
