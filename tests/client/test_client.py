import json

import pytest

from kubematrix.client.reply import Reply, dig
from kubematrix.client.waiting import WaitExpired, poll
from tests.support.api_server import Answer, ApiServer


def test_nulls_unknown_fields_and_warnings_arrive_whatever_the_proxy_variables(tmp_path, monkeypatch):
    monkeypatch.setenv("HTTPS_PROXY", "http://127.0.0.1:1")
    warnings = [("Warning", r'299 - "a \"b\", c"'), ("Warning", '299 - "d"')]
    with ApiServer(tmp_path) as server:
        server.answers.append(Answer(200, {"endpoints": None, "new": 1}, warnings))
        api = server.api()
        reply = api.get("/x")
    assert (reply.body, reply.warnings) == ({"endpoints": None, "new": 1}, ['a "b", c', "d"])
    assert api.recorder.entries()[0].warnings == reply.warnings


def test_one_connection_serves_every_form_of_body(tmp_path):
    large = {"text": "x" * 3_000_000}
    with ApiServer(tmp_path) as server:
        server.answers += [Answer(200, large), Answer(200, pieces=[b'{"a"', b": 1}"]), Answer(204), Answer(200, {})]
        api = server.api()
        assert [api.quiet.get("/x").body for _ in range(4)] == [large, {"a": 1}, {}, {}]
    assert len({request.port for request in server.requests}) == 1


def test_a_refusal_must_be_about_the_field():
    causes = [{"field": "spec.clusterIPs[0]", "message": "not in range"}]
    reply = Reply("POST", "/", 422, {}, json.dumps({"details": {"causes": causes}}).encode())
    assert reply.refused("spec.clusterIPs", "range")
    assert not reply.refused("spec.clusterIP")
    assert not reply.refused("spec.clusterIPs", "taken")
    assert not reply.dropped("spec.clusterIPs")


def test_dig():
    thing = {"a": [{"b": 0, "c": None}]}
    assert [dig(thing, path, "none") for path in ("a[0].b", "a[0].c", "a[1].b", "a.b")] == [0, "none", "none", "none"]


def test_an_expired_wait_shows_the_last_state():
    with pytest.raises(WaitExpired, match=r"for a pod\. Last seen: 'Pending'"):
        poll("a pod", lambda: "Pending", lambda phase: phase == "Running", seconds=0.05)
