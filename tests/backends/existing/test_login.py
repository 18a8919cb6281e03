"""Each way of logging in, against a real API server."""

import base64
import datetime
import json
import select
import socket
import sys
import threading
import time
from contextlib import suppress

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization

from kubematrix import backends
from kubematrix.backends.certificates import Authority, key_pem, new_key
from kubematrix.backends.existing import login
from kubematrix.backends.existing.connection import ContextApi
from kubematrix.backends.existing.kubeconfig import Context
from kubematrix.model.errors import ClusterError, NotRun, Unavailable

pytestmark = pytest.mark.real
EXEC_API = "client.authentication.k8s.io/v1"


def who(api):
    return (
        api.request("POST", "/apis/authentication.k8s.io/v1/selfsubjectreviews", {})
        .require()["status"]["userInfo"]["username"]
        .removeprefix("system:serviceaccount:default:")
    )


def api_for(theirs, user, **cluster):
    return ContextApi(Context("theirs", theirs.context.cluster | cluster, user))


def token_of(theirs, account):
    theirs.api.request("POST", "/api/v1/namespaces/default/serviceaccounts", {"metadata": {"name": account}})
    return theirs.create(f"/api/v1/namespaces/default/serviceaccounts/{account}/token", {})["status"]["token"]


def certificate_of(theirs, name):
    pki = theirs.kubeconfig.parent / "pki"
    key, now = new_key(), datetime.datetime.now(datetime.UTC)
    certificate = x509.CertificateBuilder(
        x509.load_pem_x509_certificate((pki / "ca.crt").read_bytes()).subject,
        x509.Name.from_rfc4514_string(f"CN={name}"),
        key.public_key(),
        x509.random_serial_number(),
        now - datetime.timedelta(hours=1),
        now + datetime.timedelta(hours=1),
    ).sign(serialization.load_pem_private_key((pki / "ca.key").read_bytes(), None), hashes.SHA256())
    pem = certificate.public_bytes(serialization.Encoding.PEM).decode()
    return {"clientCertificateData": pem, "clientKeyData": key_pem(key)}


def plugin(script):
    return {"exec": {"apiVersion": EXEC_API, "command": sys.executable, "args": ["-c", script]}}


def an_hour_later(monkeypatch):
    now = time.time
    monkeypatch.setattr(time, "time", lambda: now() + 3600)


def preflight(theirs, tmp_path, monkeypatch, user, **cluster):
    (tmp_path / "config").write_text(Context("theirs", theirs.context.cluster | cluster, user).as_kubeconfig())
    monkeypatch.setenv("KUBECONFIG", str(tmp_path / "config"))
    backends.named("existing").preflight()


def test_a_token(theirs):
    assert who(api_for(theirs, {"token": token_of(theirs, "ann")})) == "ann"


def test_a_token_file_is_read_again(theirs, tmp_path, monkeypatch):
    (tmp_path / "token").write_text(token_of(theirs, "ann") + "\n")
    api = api_for(theirs, {"tokenFile": str(tmp_path / "token")})
    assert who(api) == "ann"
    (tmp_path / "token").write_text(token_of(theirs, "bob"))
    an_hour_later(monkeypatch)
    assert who(api) == "bob"


@pytest.mark.parametrize("issue", [lambda theirs, name: {"token": token_of(theirs, name)}, certificate_of])
def test_a_plugin_is_asked_again_only_near_the_expiry(theirs, tmp_path, monkeypatch, issue):
    def offer(name):
        expiry = (datetime.datetime.now(datetime.UTC) + datetime.timedelta(hours=1)).strftime("%Y-%m-%dT%H:%M:%SZ")
        status = issue(theirs, name) | {"expirationTimestamp": expiry}
        answer.write_text(json.dumps({"apiVersion": EXEC_API, "kind": "ExecCredential", "status": status}))

    answer = tmp_path / "answer"
    api = api_for(theirs, plugin(f"print(open({str(answer)!r}).read())"))
    offer("ann")
    assert who(api) == "ann"
    offer("bob")
    assert who(api) == "ann"
    an_hour_later(monkeypatch)
    assert who(api) == "bob"


def test_a_provider_refreshes_its_token_in_memory_alone(theirs, tmp_path, monkeypatch):
    credential = {"access_token": token_of(theirs, "ann"), "token_expiry": "2999-01-01T00:00:00Z"}
    (tmp_path / "answer").write_text(json.dumps({"credential": credential}))
    config = {"cmd-path": "cat", "cmd-args": str(tmp_path / "answer"), "access-token": "stale"}
    user = {"auth-provider": {"name": "gcp", "config": config | {"expiry": "2001-01-01T00:00:00Z"}}}
    with pytest.raises(Unavailable, match="may not create namespaces"):  # so the new token was accepted
        preflight(theirs, tmp_path, monkeypatch, user)
    assert (tmp_path / "config").read_text() == Context("theirs", theirs.context.cluster, user).as_kubeconfig()


def test_a_context_that_impersonates_gets_no_more_than_that_user(theirs):
    api = api_for(theirs, theirs.context.user | {"as": "visitor"})
    assert who(api) == "visitor"
    with pytest.raises(NotRun, match="needs a permission that the context theirs lacks"):
        api.get("/api/v1/secrets")
    assert theirs.api.get("/api/v1/secrets", headers={"Impersonate-User": "visitor"}).status == 403


@pytest.mark.parametrize(
    ("user", "complaint"),
    [
        ({"token": "expired"}, "refuses the credentials of the context theirs"),
        ({}, "may not create namespaces"),
        (plugin("raise SystemExit('your session has ended')"), "your session has ended"),
        (plugin("print('hello')"), "failed to decode"),
        ({"exec": {"apiVersion": EXEC_API, "command": "no-such-login", "installHint": "Ask IT"}}, "not found. Ask IT"),
    ],
)
def test_refused_credentials_are_named(theirs, tmp_path, monkeypatch, user, complaint):
    with pytest.raises(Unavailable, match=complaint):
        preflight(theirs, tmp_path, monkeypatch, user)


def test_a_silent_plugin_has_a_deadline(theirs, monkeypatch):
    monkeypatch.setattr(login, "LOGIN_SECONDS", 0.1)
    with pytest.raises(ClusterError, match="no credentials came within"):
        who(api_for(theirs, plugin("import time; time.sleep(3)")))


def test_the_server_is_verified_unless_the_context_says_otherwise(theirs, tmp_path, monkeypatch):
    stranger = {"certificate-authority-data": base64.b64encode(Authority("x").identity.certificate.encode()).decode()}
    for wrong in (stranger, {"tls-server-name": "other.test"}):
        with pytest.raises(Unavailable, match="Check its certificate-authority and tls-server-name"):
            preflight(theirs, tmp_path, monkeypatch, theirs.context.user, **wrong)
    preflight(theirs, tmp_path, monkeypatch, theirs.context.user, **stranger, **{"insecure-skip-tls-verify": True})


def test_a_proxy_and_a_server_name(theirs):
    greetings = []

    def tunnel():
        with listener.accept()[0] as near, socket.create_connection(("127.0.0.1", port)) as far, suppress(OSError):
            greetings.append(near.recv(65536).decode())
            near.sendall(b"HTTP/1.1 200 OK\r\n\r\n")
            while data := (source := select.select([near, far], [], [])[0][0]).recv(65536):
                (far if source is near else near).sendall(data)

    port = int(theirs.context.server.rpartition(":")[2])
    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=tunnel, daemon=True).start()
        proxy = f"http://me:secret@127.0.0.1:{listener.getsockname()[1]}"
        settings = {"server": "https://api.example.test", "proxy-url": proxy, "tls-server-name": "kubernetes"}
        assert who(api_for(theirs, theirs.context.user, **settings)) == "kubernetes-admin"
    assert greetings[0].startswith("CONNECT api.example.test:443")
    assert base64.b64encode(b"me:secret").decode() in greetings[0]
