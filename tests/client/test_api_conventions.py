"""What the Kubernetes API asks of its clients, against a server that gives prepared answers."""

import base64
import json
import sys
import time
from types import SimpleNamespace

import pytest

from kubematrix.backends.existing.connection import ContextApi
from kubematrix.backends.existing.inventory import list_objects
from kubematrix.backends.existing.kubeconfig import Context
from kubematrix.backends.existing.login import log_in
from kubematrix.backends.existing.sweep import Sweep
from kubematrix.client import api as api_module
from kubematrix.client.api import NoAnswer
from kubematrix.client.discovery import Resource
from kubematrix.client.reply import ApiError
from kubematrix.client.streams import execute
from kubematrix.model.errors import ClusterError, NotRun
from kubematrix.testing import objects
from tests.support.api_server import SILENCE, Answer, ApiServer

PODS = Resource("v1", "Pod", "pods", True)
EXEC_API = "client.authentication.k8s.io/v1"
# Each way of asking, with an answer that satisfies it.
WAYS = {
    "request": (lambda api: api.request("POST", "/x", {}).require(), Answer(201, {"made": True})),
    "watch": (lambda api: list(api.watch("/x")), Answer(200, pieces=[b'{"type": "ADDED"}\n'])),
    "exec": (
        lambda api: execute(api, "/x", ["true"], None, 40).ok,
        Answer(101, pieces=[b'\3{"status": "Success"}']),
    ),
}
each_way = pytest.mark.parametrize(("ask", "success"), WAYS.values(), ids=WAYS)


@pytest.fixture
def server(tmp_path):
    with ApiServer(tmp_path) as running:
        yield running
    assert running.answers == []


@pytest.fixture
def pauses(monkeypatch):
    """The client's sleeps, which move its clock and take no time."""
    slept = []
    clock = SimpleNamespace(sleep=slept.append, monotonic=lambda: time.monotonic() + sum(slept))
    monkeypatch.setattr(api_module, "time", clock)
    monkeypatch.setattr(objects, "time", clock)
    return slept


def throttled(seconds):
    return Answer(429, {"message": "slow down"}, [("Retry-After", seconds)])


def page(names, token=None):
    return Answer(200, {"metadata": {"continue": token}, "items": [{"name": name} for name in names]})


def context_api(server, user):
    authority = base64.b64encode(server.authority.encode()).decode()
    return ContextApi(Context("theirs", {"server": server.url, "certificate-authority-data": authority}, user))


def counting_plugin(folder):
    """It gives the tokens 1, 2, 3 and so on, and names no expiry."""
    answer = json.dumps({"apiVersion": EXEC_API, "kind": "ExecCredential", "status": {"token": "%d"}})
    script = "import sys; runs = open(sys.argv[1], 'a'); runs.write('.'); print(sys.argv[2] % runs.tell())"
    arguments = ["-IS", "-c", script, str(folder / "runs"), answer]
    return {"exec": {"apiVersion": EXEC_API, "command": sys.executable, "args": arguments}}


@each_way
def test_a_429_is_waited_out_for_as_long_as_it_asks(server, pauses, ask, success):
    server.answers += [throttled(1), throttled(16), success]
    assert ask(server.api())
    assert pauses == [1, 16]


@pytest.mark.parametrize(("delays", "waited"), [([41], []), ([16, 16, 16], [16, 16]), ([0] * 10, [0] * 9), (["x"], [])])
def test_a_429_is_returned_when_waiting_has_to_end(server, pauses, delays, waited):
    server.answers += map(throttled, delays)
    assert server.api().get("/x").status == 429
    assert pauses == waited


def test_a_test_can_see_a_429(server):
    server.answers += [throttled(1)] * 2
    assert server.api().get("/x", obey_retry_after=False).retry_after == 1
    with server.api().stream("/x") as response:
        assert (response.status, response.headers["Retry-After"]) == (429, "1")
        assert b"slow down" in response.read()


def test_a_500_is_not_retried(server):
    server.answers.append(Answer(500, {"message": "broken"}, [("Retry-After", 0)]))
    with pytest.raises(ApiError, match="500 broken"):
        server.api().get("/x").require()


def test_a_410_on_a_watch_is_shown_in_either_form_and_never_papered_over(server):
    pieces = [b'{"type": "AD', b'DED"}\n{"type": "ERROR", "object": {"code": 410}}\n']
    server.answers += [Answer(200, pieces=pieces), Answer(410, {"message": "too old"})]
    assert [event["type"] for event in server.api().watch("/x")] == ["ADDED", "ERROR"]
    with pytest.raises(ApiError, match="410 too old"):
        list(server.api().watch("/x"))


def test_a_watch_that_ends_within_an_event_has_not_ended_well(server):
    server.answers.append(Answer(200, pieces=[b'{"type": "AD']))
    with pytest.raises(NoAnswer, match="was cut short"):
        list(server.api().watch("/x"))


def test_a_list_ends_with_its_token_and_not_with_an_empty_page(server):
    server.answers += [page("a", "1+"), page("", "2"), page("b")]
    assert list_objects(server.api(), PODS, labels="app=x")[1] == [{"name": "a"}, {"name": "b"}]
    first = "/api/v1/pods?labelSelector=app=x&limit=500"
    assert [request.path for request in server.requests] == [first, f"{first}&continue=1%2B", f"{first}&continue=2"]


def test_a_list_whose_token_expires_is_read_again_whole(server):
    server.answers += [page("a", "1"), Answer(410, {"reason": "Expired"}), page("bc")]
    reply, things = list_objects(server.api(), PODS, labels="app=x")
    assert (reply.ok, things) == (True, [{"name": "b"}, {"name": "c"}])
    assert server.requests[-1].path == "/api/v1/pods?labelSelector=app=x"


@pytest.mark.parametrize(
    "write",
    [
        lambda verbs: verbs.try_create({"apiVersion": "v1", "kind": "Pod"}),
        lambda verbs: verbs.try_apply({"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "a"}}),
        lambda verbs: verbs.try_patch("Pod", "a", {}),
    ],
)
def test_only_a_conflict_over_the_quota_is_sent_again(server, pauses, write):
    discovery = SimpleNamespace(require=lambda kind: PODS)
    verbs = objects.Objects(objects.Context(None, server.api(), discovery, [], ["ours"]), "ours")
    quota, own = (Answer(409, {"reason": "Conflict", "details": {"kind": kind}}) for kind in ("resourcequotas", "pods"))
    server.answers += [quota, Answer(200, {}), own, *[quota] * 6]
    assert [write(verbs).status for _ in range(3)] == [200, 409, 409]


def test_after_a_conflict_the_sweep_reads_again_and_keeps_what_others_added(server):
    def namespace(version, *finalizers):
        metadata = {"name": "kubematrix-a", "uid": "1", "resourceVersion": version, "finalizers": list(finalizers)}
        return {"metadata": metadata, "spec": {"finalizers": ["kubernetes", "example.com/spec"]}}

    conflict, done = Answer(409, {}), Answer(200, {})
    server.answers += [Answer(200, {"items": [namespace("1", "kubematrix/hold")]}), done]  # listed, and deleted
    server.answers += [Answer(200, {"groups": []}), Answer(200, {"resources": []})]
    server.answers += [conflict, Answer(200, namespace("2", "kubematrix/hold", "example.com/new")), done]
    server.answers += [conflict, Answer(200, namespace("3", "example.com/new")), done, page("")]
    assert Sweep(server.api(), "run", "", everywhere=False, controllers=False).run(5) == []
    patch, put = ([r.body for r in server.requests if r.method == method][-1] for method in ("PATCH", "PUT"))
    assert patch == {"metadata": {"finalizers": ["example.com/new"], "resourceVersion": "2"}}
    assert put == namespace("3", "example.com/new") | {"spec": {"finalizers": ["example.com/spec"]}}


@each_way
def test_a_401_asks_the_plugin_again_once(server, tmp_path, ask, success):
    api = context_api(server, counting_plugin(tmp_path))
    server.answers += [Answer(401), success, success, Answer(401), Answer(401)]
    assert ask(api) and ask(api)
    with pytest.raises(ClusterError, match="refuses the credentials"):
        ask(api)
    assert [request.authorization for request in server.requests] == [f"Bearer {number}" for number in "12223"]


def test_a_401_reads_the_token_file_again_but_never_sends_a_refused_token_twice(server, tmp_path):
    api = context_api(server, {"tokenFile": str(tmp_path / "token")})
    (tmp_path / "token").write_text("old")
    server.answers += [Answer(401), Answer(401), Answer(200, {}), Answer(401)]
    with pytest.raises(ClusterError, match="refuses the credentials"):
        api.get("/x")
    (tmp_path / "token").write_text("new")
    assert api.get("/x", headers={"Impersonate-User": "ann"}).ok
    assert api.get("/x", headers={"Authorization": "Bearer the-tests-own"}).status == 401


@each_way
def test_a_permission_that_the_context_lacks_is_no_verdict(server, ask, success):
    server.answers.append(Answer(403, {"message": 'User "ann" cannot get resource "pods"'}))
    with pytest.raises(NotRun, match="needs a permission"):
        ask(context_api(server, {"token": "ann"}))


def test_an_expired_oidc_token_is_refreshed_only_at_a_verified_issuer(server, tmp_path, monkeypatch):
    def authorization():
        expired = base64.urlsafe_b64encode(b'{"exp": 1}').decode().rstrip("=")
        config = {"idp-issuer-url": server.url, "client-id": "a", "id-token": f"a.{expired}.a", "refresh-token": "a"}
        return log_in(Context("theirs", {}, {"auth-provider": {"name": "oidc", "config": config}})).authorization

    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with pytest.raises(ClusterError, match="CERTIFICATE_VERIFY_FAILED"):
        authorization()
    assert server.requests == []
    (tmp_path / "authority.pem").write_text(server.authority)
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "authority.pem"))
    tokens = {"access_token": "b", "id_token": "fresh", "refresh_token": "b"}
    server.answers += [Answer(200, {"token_endpoint": f"{server.url}/token"}), Answer(200, tokens)]
    assert authorization() == "Bearer fresh"


def test_a_request_has_a_deadline_whether_the_server_is_silent_or_never_ends(server):
    server.answers += [SILENCE, Answer(200, pieces=server.endless(b" "))]
    for _ in range(2):
        with pytest.raises(NoAnswer, match="timed out"):
            server.api().get("/x", seconds=0.3)


def test_a_watch_that_the_server_never_ends_has_a_deadline(server, monkeypatch):
    monkeypatch.setattr(api_module, "_WATCH_GRACE_SECONDS", 0.3)
    server.answers.append(Answer(200, pieces=server.endless(b'{"type": "BOOKMARK"}\n')))
    with pytest.raises(NoAnswer, match="timed out"):
        list(server.api().watch("/x", seconds=0))


def test_the_time_that_a_test_spends_on_an_event_is_not_the_watchs(server, pauses):
    server.answers.append(Answer(200, pieces=[b"{}\n"] * 3))
    for _ in server.api().watch("/x"):
        pauses.append(60)
    assert len(pauses) == 3


def test_a_command_that_keeps_printing_has_a_deadline(server):
    server.answers.append(Answer(101, pieces=server.endless(b"\1y\n", pause=0)))
    with pytest.raises(AssertionError, match=r"did not end within 0\.3 s"):
        execute(server.api(), "/x", ["yes"], None, 0.3)
