import pytest

from kubematrix.client.guard import as_the_server_reads, changes_nothing, namespace_of

THING = "/api/v1/namespaces/theirs/configmaps/a"


@pytest.mark.parametrize(
    ("method", "path", "body", "harmless"),
    [
        ("GET", THING, None, True),
        ("DELETE", f"{THING}?dryRun=All", None, True),
        ("DELETE", THING, {"dryRun": ["All"]}, True),
        ("DELETE", THING, '{"dryRun": ["All"]}', True),
        ("PATCH", f"{THING}?force=true&dryRun=All", {}, True),
        ("POST", "/apis/authorization.k8s.io/v1/selfsubjectaccessreviews", {}, True),
        ("DELETE", f"{THING}?dryRun=All", {}, False),
        ("DELETE", f"{THING}?dryRun=All", {"gracePeriodSeconds": 0}, False),
        ("delete", f"{THING}?dryRun=All", b"kind: DeleteOptions", False),
        ("DELETE", f"{THING}#?dryRun=All", None, False),
        ("DELETE", f"{THING}?note=dryRun=All", None, False),
        ("POST", THING, {"dryRun": ["All"]}, False),
        ("POST", "/api/v1/namespaces/theirs/pods/a/exec?command=rm&dryRun=All", None, False),
        ("POST", "/api/v1/namespaces/theirs/services/a/proxy/reset?dryRun=All", None, False),
        ("POST", "/api/v1/nodes/a/proxy/run?dryRun=All", None, False),
    ],
)
def test_only_what_the_server_takes_for_a_dry_run_is_harmless(method, path, body, harmless):
    assert changes_nothing(method, as_the_server_reads(method, path, body)) == harmless


@pytest.mark.parametrize("climb", ["..", "%2e%2e", ".%2E"])
def test_a_path_that_climbs_out_of_a_namespace_is_in_none(climb):
    assert namespace_of(THING) == "theirs"
    assert namespace_of(f"/api/v1/namespaces/ours/{climb}/theirs") is None
