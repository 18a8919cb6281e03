import json
import ssl
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from kubematrix.backends.certificates import Authority
from kubematrix.client.api import Api, NoAnswer
from kubematrix.client.endpoint import Endpoint
from kubematrix.client.reply import ApiError, Reply, dig
from kubematrix.client.waiting import WaitExpired, poll


@pytest.fixture
def server(tmp_path):
    """A TLS server that gives the answers in its list, and a client for it. None is no answer at all."""
    answers = []
    done = threading.Event()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            if (answer := answers.pop(0)) is None:
                return done.wait()
            status, headers, body = answer
            self.send_response(status)
            for header in [*headers, ("Content-Length", len(body))]:
                self.send_header(*header)
            self.end_headers()
            self.wfile.write(body.encode())

        def log_message(self, *_):
            pass

    authority = Authority("test")
    identity = authority.issue("server", hosts=["127.0.0.1"])
    (tmp_path / "server.pem").write_text(identity.certificate + identity.key)
    serving = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    serving.load_cert_chain(tmp_path / "server.pem")
    trusting = ssl.create_default_context(cadata=authority.identity.certificate)
    trusting.verify_flags |= ssl.VERIFY_X509_STRICT  # the default from Python 3.13
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as http:
        http.socket = serving.wrap_socket(http.socket, server_side=True)
        threading.Thread(target=http.serve_forever, args=(0.01,), daemon=True).start()
        yield answers, Api(Endpoint(f"https://127.0.0.1:{http.server_port}", trusting))
        done.set()
        http.shutdown()


def test_nulls_unknown_fields_and_warnings_arrive_whatever_the_proxy_variables(server, monkeypatch):
    monkeypatch.setenv("HTTPS_PROXY", "http://127.0.0.1:1")
    answers, api = server
    warnings = [("Warning", r'299 - "a \"b\", c"'), ("Warning", '299 - "d"')]
    answers.append((200, warnings, '{"endpoints": null, "new": 1}'))
    reply = api.get("/x")
    assert (reply.body, reply.warnings) == ({"endpoints": None, "new": 1}, ['a "b", c', "d"])
    assert api.recorder.entries()[0].warnings == reply.warnings


def test_a_429_is_waited_out_unless_the_test_wants_to_see_it(server):
    answers, api = server
    answers += [(429, [("Retry-After", "0")], "")] * 2 + [(200, [], "{}")]
    assert api.get("/x", obey_retry_after=False).status == 429
    assert api.get("/x").status == 200


def test_a_500_is_not_retried(server):
    answers, api = server
    answers += [(500, [("Retry-After", "0")], '{"message": "broken"}')]
    with pytest.raises(ApiError, match="500 broken"):
        api.get("/x").require()


def test_every_request_has_a_deadline(server):
    answers, api = server
    answers.append(None)
    with pytest.raises(NoAnswer, match="timed out"):
        api.get("/x", seconds=0.3)


def test_an_expired_watch_shows_its_error_event(server):
    answers, api = server
    answers.append((200, [], '{"type": "ADDED"}\n{"type": "ERROR", "object": {"code": 410}}\n'))
    assert [event["type"] for event in api.watch("/x")] == ["ADDED", "ERROR"]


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
