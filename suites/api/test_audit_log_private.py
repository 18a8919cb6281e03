import os
import stat

import pytest

from .audit import audit_events, audited_apiserver


@pytest.fixture
def usual_umask():
    """A stricter one would make any release's file private."""
    before = os.umask(0o022)
    yield
    os.umask(before)


@pytest.mark.behaviour(
    "api/audit-log-private",
    default="1.22",
    needs="binaries",
    apart=True,
    docs="https://kubernetes.io/docs/tasks/debug/debug-cluster/audit/#log-backend",
    breaking=True,
    remedy="If a log shipper reads --audit-log-path as another user, create the file beforehand with a wider mode.",
    seconds=12,
)
def test_audit_log_private(cluster, observed, tmp_path, usual_umask):
    """An audit log that the API server creates MUST have mode 0600, and one that exists MUST keep its mode."""
    log = tmp_path / "audit.log"

    def mode_after_request(path):
        with audited_apiserver(cluster, log, nonResourceURLs=[path]) as server:
            server.admin.get(path).require()
            cluster.until("the request to be logged", lambda: path in [one["requestURI"] for one in audit_events(log)])
        return oct(stat.S_IMODE(log.stat().st_mode))

    if (mode := mode_after_request("/version")) == "0o644":
        return observed.absent("anyone can read the new file")
    assert mode == "0o600"
    log.chmod(0o640)
    assert mode_after_request("/livez") == "0o640"
    return observed.present()
