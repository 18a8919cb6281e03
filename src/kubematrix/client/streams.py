"""exec and port-forward, over the API server's WebSocket protocol."""

import json
import socket
import ssl
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any
from urllib.parse import unquote, urlencode, urlsplit

from urllib3 import HTTPHeaderDict

from kubematrix.client.api import Api, NoAnswer
from kubematrix.client.reply import Reply, dig
from kubematrix.client.waiting import WaitExpired
from kubematrix.model.deadlines import scaled
from kubematrix.model.errors import KubematrixError

if TYPE_CHECKING:
    from websocket import WebSocket

_STDOUT, _STDERR, _STATUS = 1, 2, 3


@dataclass(frozen=True)
class Output:
    """What a command printed, and its exit status."""

    status: int
    stdout: str
    stderr: str

    @property
    def ok(self) -> bool:
        return self.status == 0


def execute(api: Api, pod_path: str, command: Sequence[str], container: str | None, seconds: float) -> Output:
    import websocket

    query = [("stdout", "true"), ("stderr", "true"), *(("command", word) for word in command)]
    if container:
        query.append(("container", container))
    channels = {_STDOUT: b"", _STDERR: b"", _STATUS: b""}
    seconds = scaled(seconds)
    deadline = time.monotonic() + seconds
    with closing(_connect(api, f"{pod_path}/exec?{urlencode(query)}", seconds)) as connection:
        try:
            while frame := _receive(connection):
                channels[frame[0]] += frame[1:]
                if (left := deadline - time.monotonic()) <= 0 and not channels[_STATUS]:
                    raise websocket.WebSocketTimeoutException  # a command that keeps printing is never silent
                connection.settimeout(max(left, 1 if channels[_STATUS] else 0.001))
        except websocket.WebSocketTimeoutException:
            connection.close(timeout=0)  # the other side is too busy, or too silent, to say goodbye
            raise WaitExpired(f"{list(command)} did not end within {seconds:g} s") from None
    if not channels[_STATUS]:
        raise NoAnswer(f"the connection closed before {list(command)} ended")
    status = json.loads(channels[_STATUS])
    codes = [cause["message"] for cause in dig(status, "details.causes", []) if cause.get("reason") == "ExitCode"]
    if status["status"] != "Success" and not codes:
        raise AssertionError(f"{list(command)} could not be run: {status.get('message')}")
    stdout, stderr = (channels[channel].decode(errors="replace") for channel in (_STDOUT, _STDERR))
    return Output(int(codes[0]) if codes else 0, stdout, stderr)


@contextmanager
def forward(api: Api, pod_path: str, port: int) -> Iterator[int]:
    """Yields a loopback port whose connections reach this port of the pod."""

    obstacle: Exception | None = None

    def carry(local: socket.socket) -> None:
        nonlocal obstacle
        try:
            remote, obstacle = _connect(api, f"{pod_path}/portforward?ports={port}", scaled(40)), None
        except (KubematrixError, AssertionError) as error:
            obstacle = error
            return local.close()
        with local, suppress(OSError), closing(remote):
            remote.settimeout(None)
            threading.Thread(target=_send_all, args=(local, remote), daemon=True).start()
            greeted: set[int] = set()
            while frame := _receive(remote):
                # Each channel begins with the port's number. Channel 1 carries errors.
                data = frame[1:] if frame[0] in greeted else frame[3:]
                greeted.add(frame[0])
                if data and frame[0] == 1:
                    break
                local.sendall(data)
            local.shutdown(socket.SHUT_RDWR)

    def accept(listener: socket.socket) -> None:
        with suppress(OSError):
            while True:
                threading.Thread(target=carry, args=(listener.accept()[0],), daemon=True).start()

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=accept, args=(listener,), daemon=True).start()
        try:
            yield listener.getsockname()[1]
        except Exception as error:
            if obstacle:  # of which the test's own client saw only a closed connection
                raise obstacle from error
            raise
        finally:
            with suppress(OSError):
                listener.shutdown(socket.SHUT_RDWR)


def _send_all(local: socket.socket, remote: "WebSocket") -> None:
    import websocket

    with suppress(OSError, websocket.WebSocketException):
        while data := local.recv(65536):
            remote.send_binary(b"\0" + data)
        remote.send_close()


def _receive(connection: "WebSocket") -> bytes:
    """The next frame, or nothing at the end."""
    import websocket

    try:
        opcode, data = connection.recv_data()
    except (websocket.WebSocketConnectionClosedException, ConnectionError, ssl.SSLError):
        return b""
    return b"" if opcode == websocket.ABNF.OPCODE_CLOSE else bytes(data)


def _connect(api: Api, path: str, seconds: float) -> "WebSocket":
    import websocket

    api.guard("POST", path)
    endpoint = api.endpoint
    # websocket-client reads the proxy variables unless it is given both a proxy and a list of exceptions.
    options: dict[str, Any] = {"http_proxy_host": urlsplit(endpoint.server).hostname, "http_no_proxy": ["*"]}
    if endpoint.proxy:
        proxy = urlsplit(endpoint.proxy)
        login = (unquote(proxy.username), unquote(proxy.password or "")) if proxy.username else None
        options = {
            "http_proxy_host": proxy.hostname,
            "http_proxy_port": proxy.port or 80,
            "http_proxy_auth": login,
            "http_no_proxy": ["no host"],
        }
    name = {"server_hostname": endpoint.tls_server_name} if endpoint.tls_server_name else {}

    def attempt() -> "WebSocket | Reply":
        try:
            return websocket.create_connection(
                "ws" + endpoint.server.rstrip("/").removeprefix("http") + path,
                timeout=seconds,
                header=endpoint.headers(),
                subprotocols=["v4.channel.k8s.io"],
                sslopt={"context": endpoint.tls, **name},
                **options,
            )
        except websocket.WebSocketBadStatusException as error:
            return Reply("GET", path, error.status_code, HTTPHeaderDict(error.resp_headers), error.resp_body or b"")
        except (OSError, websocket.WebSocketException) as error:
            raise NoAnswer(f"no answer from {endpoint.server} to {path}: {error}") from None

    answer = api.persist(attempt, {}, patience=seconds)
    if isinstance(answer, Reply):
        raise AssertionError(f"{path} was refused: {answer.status} {answer.content!r}")
    return answer
