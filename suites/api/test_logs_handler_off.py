import pytest


@pytest.mark.behaviour(
    "api/logs-handler-off",
    default="1.31",
    needs=["cluster-changes", "flags"],
    breaking=True,
    remedy="Pass --enable-logs-handler=true for now, and collect the control plane's logs another way.",
)
def test_logs_handler_off(cluster, observed):
    """The API server MUST NOT serve its host's log directory at /logs/."""
    paths = cluster.api.quiet.get("/").require()["paths"]
    assert "/version" in paths
    status = cluster.api.quiet.get("/logs/").status
    if status == 200 and "/logs" in paths:
        return observed.absent("the directory is listed")
    assert (status, "/logs" in paths) == (404, False)
    return observed.present()
