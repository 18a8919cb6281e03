"""A server that shows a certificate of the test's making, and keeps the headers of those who call it."""

import json
import socket
import ssl
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler


@contextmanager
def callee(machine, identity_file, answer):
    """Yields its port on the machine's loopback, and the list of headers. `answer` maps JSON to JSON."""
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.set_ciphers("DEFAULT:@SECLEVEL=0")  # it is for the caller to refuse a weak certificate
    tls.load_cert_chain(identity_file)
    heard = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            heard.append(self.headers)
            sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            content = json.dumps(answer(json.loads(sent or "{}"))).encode()
            self.send_response(200)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(content)))
            self.end_headers()
            self.wfile.write(content)

        do_POST = do_GET

        def log_message(self, *_):
            pass

    def serve(connection):
        with suppress(OSError), tls.wrap_socket(connection, server_side=True) as secure:
            Handler(secure, ("localhost", 0), None)

    def accept(listener):
        with suppress(OSError):
            while True:
                threading.Thread(target=serve, args=(listener.accept()[0],), daemon=True).start()

    with machine.socket() as listener:
        listener.bind(("127.0.0.1", 0))
        listener.listen()
        threading.Thread(target=accept, args=(listener,), daemon=True).start()
        try:
            yield listener.getsockname()[1], heard
        finally:
            listener.shutdown(socket.SHUT_RDWR)
