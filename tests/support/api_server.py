"""A local TLS server that gives a list of answers in turn, and notes what it was asked."""

import base64
import hashlib
import json
import ssl
import threading
from collections import namedtuple
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from kubematrix.backends.certificates import Authority
from kubematrix.client.api import Api
from kubematrix.client.endpoint import Endpoint

Request = namedtuple("Request", "method path authorization body port")
SILENCE = None


@dataclass
class Answer:
    status: int
    body: dict | None = None
    headers: Iterable = ()
    pieces: Iterable | None = None
    """Sent one by one: as the chunks of a body or, after the status 101, as WebSocket frames."""


class ApiServer:
    def __init__(self, folder):
        self.answers, self.requests = [], []
        self._ended = threading.Event()
        server = self

        class Handler(BaseHTTPRequestHandler):
            protocol_version = "HTTP/1.1"
            disable_nagle_algorithm = True

            def handle(self):
                with suppress(OSError):
                    super().handle()

            def do_GET(self):
                server._answer(self)

            do_POST = do_PUT = do_PATCH = do_DELETE = do_GET

            def log_message(self, *_):
                pass

        authority = Authority("test")
        self.authority, identity = authority.identity.certificate, authority.issue("server", hosts=["127.0.0.1"])
        (folder / "server.pem").write_text(identity.certificate + identity.key)
        tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        tls.load_cert_chain(folder / "server.pem")
        self._http = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self._http.socket = tls.wrap_socket(self._http.socket, server_side=True)
        self.url = f"https://127.0.0.1:{self._http.server_port}"

    def __enter__(self):
        threading.Thread(target=self._http.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._ended.set()
        self._http.shutdown()
        self._http.server_close()

    def api(self):
        tls = ssl.create_default_context(cadata=self.authority)
        tls.verify_flags |= ssl.VERIFY_X509_STRICT  # the default from Python 3.13
        return Api(Endpoint(self.url, tls))

    def endless(self, piece, pause=0.02):
        while not self._ended.wait(pause):
            yield piece

    def _answer(self, handler):
        sent = handler.rfile.read(int(handler.headers.get("Content-Length", 0)))
        body = json.loads(sent) if sent.startswith(b"{") else sent
        port = handler.client_address[1]
        self.requests.append(Request(handler.command, handler.path, handler.headers["Authorization"], body, port))
        if (answer := self.answers.pop(0)) is SILENCE:
            return self._ended.wait()
        content = b"" if answer.body is None else json.dumps(answer.body).encode()
        if answer.status == 101:
            framing, frame, content = _upgrade(handler.headers), lambda piece: bytes([0x82, len(piece)]) + piece, b""
            handler.close_connection = True
        elif answer.pieces is None:
            framing = {"Content-Length": len(content)}
        else:
            framing, frame = {"Transfer-Encoding": "chunked"}, lambda piece: b"%x\r\n%s\r\n" % (len(piece), piece)
            content = frame(b"")
        handler.send_response(answer.status)
        for header in [*answer.headers, *framing.items()]:
            handler.send_header(*header)
        handler.end_headers()
        for piece in answer.pieces or ():
            handler.wfile.write(frame(piece))
        handler.wfile.write(content)


def _upgrade(asked):
    proof = hashlib.sha1(f"{asked['Sec-WebSocket-Key']}258EAFA5-E914-47DA-95CA-C5AB0DC85B11".encode()).digest()
    return {
        "Upgrade": "websocket",
        "Connection": "Upgrade",
        "Sec-WebSocket-Accept": base64.b64encode(proof).decode(),
        "Sec-WebSocket-Protocol": asked["Sec-WebSocket-Protocol"],
    }
