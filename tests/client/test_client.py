import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from kubematrix.client.metrics import feature_gates, metric_samples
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


def test_a_reply_may_have_more_than_a_hundred_warnings(tmp_path):
    with ApiServer(tmp_path) as server:
        server.answers.append(Answer(201, {}, [("Warning", f'299 - "unknown field {n}"') for n in range(120)]))
        assert len(server.api().get("/x").warnings) == 120


def test_a_wait_hides_only_its_own_threads_requests(tmp_path):
    with ApiServer(tmp_path) as server, ThreadPoolExecutor(1) as other:
        server.answers += [Answer(200, {})] * 3
        api = server.api()
        ours, theirs = api.unrecorded(), api.unrecorded()
        with ours:
            api.get("/hidden")
            other.submit(api.get, "/beside").result()
            other.submit(theirs.__enter__).result()
        other.submit(theirs.__exit__, None, None, None).result()  # so the two waits overlap
        api.get("/after")
    assert [entry.title.split()[1] for entry in api.recorder.entries()] == ["/beside", "/after"]


def test_metrics_are_read_by_their_exact_name():
    text = (
        '# TYPE a_total counter\na_total{path="x\\"} y"} 2\na_total_more 5\na_total 1e3\n'
        'kubernetes_feature_enabled{name="On",stage=""} 1\nkubernetes_feature_enabled{name="Off",stage="BETA"} 0'
    )
    assert [(one.labels, one.value) for one in metric_samples(text, "a_total")] == [({"path": 'x"} y'}, 2), ({}, 1000)]
    assert feature_gates(text) == {"On": True, "Off": False}
