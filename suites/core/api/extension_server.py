"""An aggregated API server, whose one resource tells how the request for it arrived."""

import base64
import datetime
import json
import socket
import ssl
import tempfile
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler
from pathlib import Path

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

RESOURCE = {"name": "callers", "singularName": "caller", "namespaced": False, "kind": "Caller", "verbs": ["get"]}
"""It can't be listed, so no controller takes an interest in it."""


@contextmanager
def extension_server(machine, host, group_version, client_authority):
    """Serves on the machine's loopback, and yields its port and caBundle. Any caller is let in.

    A caller's `certificate` is its common name, if it showed one. That must come from `client_authority`.
    """
    tls, certificate = _tls(host)
    tls.verify_mode = ssl.CERT_OPTIONAL
    tls.load_verify_locations(cadata=client_authority)
    base = f"/apis/{group_version}"

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            subject = dict(pair for part in (self.connection.getpeercert() or {}).get("subject", ()) for pair in part)
            headers = {name.lower(): self.headers.get_all(name) for name in self.headers}
            body = {
                base: {"kind": "APIResourceList", "groupVersion": group_version, "resources": [RESOURCE]},
                f"{base}/callers/me": {"kind": "Caller", "certificate": subject.get("commonName"), "headers": headers},
            }.get(self.path.partition("?")[0])
            content = json.dumps({"apiVersion": "v1", **(body or {})}).encode()
            self.send_response(200 if body else 404)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(content)))
            self.end_headers()
            self.wfile.write(content)

        def log_message(self, *_):
            pass

    def serve(connection):
        connection.settimeout(30)
        with suppress(OSError), tls.wrap_socket(connection, server_side=True) as secure:
            Handler(secure, (host, 0), None)

    def accept(listener):
        with suppress(OSError):
            while True:
                threading.Thread(target=serve, args=(listener.accept()[0],), daemon=True).start()

    with machine.socket() as listener:
        listener.bind(("127.0.0.1", 0))
        listener.listen(64)
        threading.Thread(target=accept, args=(listener,), daemon=True).start()
        try:
            yield listener.getsockname()[1], base64.b64encode(certificate).decode()
        finally:
            listener.shutdown(socket.SHUT_RDWR)


def _tls(host):
    """A server's context, and its self-signed certificate."""
    key, now, day = ec.generate_private_key(ec.SECP256R1()), datetime.datetime.now(datetime.UTC), datetime.timedelta(1)
    name, pem = x509.Name.from_rfc4514_string("CN=extension-server"), serialization.Encoding.PEM
    builder = x509.CertificateBuilder(name, name, key.public_key(), x509.random_serial_number(), now - day, now + day)
    builder = builder.add_extension(x509.SubjectAlternativeName([x509.DNSName(host)]), critical=False)
    certificate = builder.sign(key, hashes.SHA256()).public_bytes(pem)
    secret = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    with tempfile.TemporaryDirectory() as folder:  # ssl loads a key from a file only
        (chain := Path(folder, "server.pem")).write_bytes(certificate + secret)
        tls.load_cert_chain(chain)
    return tls, certificate
