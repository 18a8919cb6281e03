"""These run programs from the cache, and reach into a pod while the proxy variables lead nowhere."""

import http.client
import socket

import pytest


@pytest.mark.behaviour(needs=["binaries"])
def test_kubectl_pass(cluster):
    assert cluster.run("kubectl", "config", "current-context").stdout.startswith("kubematrix-")


def test_streams_pass(namespace, monkeypatch):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        for name in ("HTTPS_PROXY", "https_proxy"):
            monkeypatch.setenv(name, f"http://127.0.0.1:{deaf.getsockname()[1]}")
        for name in ("NO_PROXY", "no_proxy"):
            monkeypatch.delenv(name, raising=False)
        namespace.start(namespace.web_pod("web"))
        namespace.until("an answer", lambda: namespace.fetch("web", "http://localhost:8080").stdout == "web\n")
        with namespace.port_forward("web", 8080) as port:
            connection = http.client.HTTPConnection("127.0.0.1", port, timeout=60)
            connection.request("GET", "/")
            assert connection.getresponse().read() == b"web\n"
