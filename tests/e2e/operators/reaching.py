"""Tests as an operator's author writes them: the ways between the host and a cluster, and storage."""

import hashlib
import os
import socket
import socketserver
import ssl
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler
from urllib.request import ProxyHandler, build_opener

import psutil
import pytest

from kubematrix.model.errors import InputError


@pytest.fixture(params=["machines", "pod"])
def way(request, cluster, monkeypatch):
    """With "pod", the cluster is described as kind's is to a user other than root."""
    if request.param == "pod":
        monkeypatch.setitem(cluster._access.lacks, "machines", "that needs root")
        for name in list(cluster._access.machines):
            monkeypatch.delitem(cluster._access.machines, name)


class Digest(socketserver.StreamRequestHandler):
    """It answers only when the caller has closed its half."""

    def handle(self):
        self.wfile.write(hashlib.sha256(self.rfile.read()).hexdigest().encode() + bytes(1_000_000))


class Teapot(BaseHTTPRequestHandler):
    def do_POST(self):
        self.rfile.read(int(self.headers["Content-Length"]))
        self.send_error(418 if self.path.startswith("/validate") else 404)


@contextmanager
def serving(service, handler, *, tls=False):
    with socketserver.ThreadingTCPServer(("127.0.0.1", service.port), handler) as server:
        if tls:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(service.certificate, service.key)
            server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield
        finally:
            server.shutdown()


def addresses_open_on_the_host():
    return {one.laddr.ip for one in psutil.Process().net_connections("tcp") if one.status == psutil.CONN_LISTEN}


def call_through_the_api_server(cluster, namespace):
    service = namespace.host_service("webhook")
    webhook = {
        "name": "mine.example.com",
        "clientConfig": service.client_config("/validate"),
        "rules": [{"apiGroups": [""], "apiVersions": ["v1"], "resources": ["secrets"], "operations": ["CREATE"]}],
        "objectSelector": {"matchLabels": {"for": namespace.name}},
        "admissionReviewVersions": ["v1"],
        "sideEffects": "None",
        "timeoutSeconds": 30,
    }
    secret = {"kind": "Secret", "metadata": {"name": "one", "labels": {"for": namespace.name}}}
    with serving(service, Teapot, tls=True):
        service.wait_listening()
        metadata = {"name": namespace.name}
        cluster.create({"kind": "ValidatingWebhookConfiguration", "metadata": metadata, "webhooks": [webhook]})
        reply = cluster.until("a call", lambda: namespace.try_create(secret, dry_run=True), lambda reply: not reply.ok)
    assert "responded with the status code 418" in reply.message


def test_the_cluster_reaches_the_host(way, cluster, namespace):
    namespace.create(namespace.pod("caller"))
    call_through_the_api_server(cluster, namespace)
    service = namespace.host_service("digest", service_port=7000)
    assert service.address == f"digest.{namespace.name}.svc:7000"
    namespace.wait_ready("caller")
    sent = namespace.exec("caller", "head -c 1000000 /dev/urandom | tee /tmp/sent | sha256sum").stdout[:64]
    call = "nc digest 7000 < /tmp/sent > /tmp/$n; head -c 64 /tmp/$n; wc -c < /tmp/$n"
    with serving(service, Digest):
        heard = namespace.exec("caller", f"for n in 1 2 3; do echo $({call}) & done; wait").stdout
        assert addresses_open_on_the_host() == {"127.0.0.1"}
    assert heard.split() == [f"{sent}1000064"] * 3
    assert namespace.exec("caller", "nc digest 7000 < /dev/null").stdout == ""
    with pytest.raises(InputError, match=r"already exists\. Delete it first"):
        namespace.host_service("digest")


def test_the_host_reaches_a_service_and_its_node_port(way, cluster, namespace):
    for name in ("a", "b"):
        namespace.create(namespace.web_pod(name, labels={"app": "web"}))
    ports = [{"name": "web", "port": 80, "targetPort": 8080}, {"name": "closed", "port": 81}]
    spec = {"type": "NodePort", "selector": {"app": "web"}, "ports": ports}
    namespace.create({"kind": "Service", "metadata": {"name": "web"}, "spec": spec})
    for name in ("a", "b"):
        namespace.wait_ready(name)

    def answers(port):
        def get(_):
            return build_opener(ProxyHandler({})).open(f"http://127.0.0.1:{port}", timeout=60).read()

        with ThreadPoolExecutor(2) as threads:
            return set(threads.map(get, range(6)))

    last = cluster.nodes()[-1]["metadata"]["name"]
    for forward in (namespace.forward_service("web", 80), namespace.forward_node_port("web", "web", node=last)):
        with forward as port:
            namespace.until("both pods to answer", lambda: answers(port) == {b"a\n", b"b\n"})
            assert addresses_open_on_the_host() == {"127.0.0.1"}
        with pytest.raises(ConnectionRefusedError):
            socket.create_connection(("127.0.0.1", port))
    with pytest.raises(AssertionError, match="to take connections"), namespace.forward_service("web", 81, seconds=0.1):
        pass
    with pytest.raises(InputError, match=r"needs its port named\. Its TCP ports are: 80, 81"):
        namespace.forward_service("web")


def test_a_claim_without_a_class_gets_a_volume_until_it_is_deleted(cluster, namespace):
    spec = {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}}
    namespace.create({"kind": "PersistentVolumeClaim", "metadata": {"name": "data"}, "spec": spec})
    node, word = cluster.nodes()[-1]["metadata"]["name"], os.urandom(4).hex()
    mounted = {
        "container": {"volumeMounts": [{"name": "data", "mountPath": "/data"}]},
        "volumes": [{"name": "data", "persistentVolumeClaim": {"claimName": "data"}}],
    }
    on_node = {"kubernetes.io/hostname": node}
    namespace.create(namespace.pod("writer", f"echo {word} > /data/word", nodeSelector=on_node, **mounted))
    namespace.output_of("writer")
    namespace.create(namespace.pod("reader", "cat /data/word", **mounted))
    assert namespace.output_of("reader") == f"{word}\n"

    volume = cluster.get("PersistentVolume", namespace.get("PersistentVolumeClaim", "data")["spec"]["volumeName"])
    assert (volume["spec"]["storageClassName"], volume["spec"]["capacity"]) == ("standard", {"storage": "1Gi"})
    directory = cluster.machine(node).path(volume["spec"]["hostPath"]["path"])
    assert (directory / "word").exists()
    for kind, name in (("Pod", "writer"), ("Pod", "reader"), ("PersistentVolumeClaim", "data")):
        namespace.delete(kind, name)
    cluster.wait_gone("PersistentVolume", volume["metadata"]["name"])
    assert not directory.exists()
