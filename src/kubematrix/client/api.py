"""HTTP requests to an API server."""

import http.client
import io
import json
import logging
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from copy import copy
from typing import Any, TypeVar
from urllib.parse import unquote, urlencode

import urllib3

from kubematrix import __version__
from kubematrix.client.endpoint import Endpoint
from kubematrix.client.evidence import Recorder
from kubematrix.client.guard import as_the_server_reads
from kubematrix.client.reply import Object, Reply
from kubematrix.model.deadlines import scaled
from kubematrix.model.errors import ClusterError
from kubematrix.model.results import Kind
from kubematrix.model.versions import Version

REQUEST_SECONDS = 40.0
_CONNECT_SECONDS = 10.0
_THROTTLED_ATTEMPTS = 10
_WATCH_GRACE_SECONDS = 10
T = TypeVar("T")
Params = Mapping[str, str | int | None]

_log = logging.getLogger(__name__)
_paused: ContextVar[tuple[Recorder, ...]] = ContextVar("paused", default=())
"""The recorders that take nothing from this thread just now."""

# Each warning is a header, and Python gives up on a reply with more than 100.
vars(http.client)["_MAXHEADERS"] = 1000


class NoAnswer(ClusterError):
    """The connection failed, closed or timed out."""


class Api:
    """Sends and receives plain values. Nothing is validated, dropped or defaulted on the way."""

    def __init__(self, endpoint: Endpoint) -> None:
        self.endpoint = endpoint
        self.recorder = Recorder()
        self.guard: Callable[[str, str], None] = lambda method, path: None
        """Sees every request before it is sent, and may raise."""
        self.listener: Callable[[Reply], None] = lambda reply: None
        """Sees the reply to every `request`."""
        self._pool = _pool(endpoint)
        self._is_quiet = False

    def for_test(self, recorder: Recorder) -> "Api":
        """The same connections, with a record of its own."""
        twin = copy(self)
        twin.recorder = recorder
        return twin

    @property
    def quiet(self) -> "Api":
        """The same client, leaving no evidence: for polling and housekeeping."""
        twin = copy(self)
        twin._is_quiet = True
        return twin

    @contextmanager
    def unrecorded(self) -> Iterator[None]:
        """Within it, this thread's requests leave no evidence."""
        token = _paused.set((*_paused.get(), self.recorder))
        try:
            yield
        finally:
            _paused.reset(token)

    @property
    def _recording(self) -> bool:
        return not self._is_quiet and self.recorder not in _paused.get()

    def note(self, kind: Kind, title: str, detail: Any = "") -> None:
        """Adds evidence, unless this is one of a wait's many looks."""
        if self._recording:
            self.recorder.add(kind, title, detail)

    def request(
        self,
        method: str,
        path: str,
        body: Any = None,
        *,
        params: Params | None = None,
        headers: Mapping[str, str] | None = None,
        content_type: str = "application/json",
        seconds: float = REQUEST_SECONDS,
        obey_retry_after: bool = True,
    ) -> Reply:
        """One request. Any status is returned; only a broken connection, or one that outlasts `seconds`, raises.

        A 429 is waited out by default, as long as its Retry-After ends within `seconds`.
        """
        path, sent = with_query(path, params), {"Content-Type": content_type, **(headers or {})}
        seconds = scaled(seconds)

        def attempt() -> Reply:
            deadline = time.monotonic() + seconds
            return self._read(method, path, self._send(method, path, body, sent, seconds), deadline)

        reply = self.persist(attempt, sent, patience=seconds if obey_retry_after else None)
        self.listener(reply)
        if _log.isEnabledFor(logging.DEBUG):
            _log.debug("%s", self.recorder.scrub(f"{method} {path} -> {reply.status}"))
        if self._recording:
            self.recorder.request(reply, body)
        else:
            self.recorder.learn(reply)
        return reply

    def get(self, path: str, **options: Any) -> Reply:
        return self.request("GET", path, **options)

    @contextmanager
    def stream(
        self,
        path: str,
        *,
        params: Params | None = None,
        headers: Mapping[str, str] | None = None,
        seconds: float = 40,
        obey_retry_after: bool = False,
    ) -> Iterator[urllib3.BaseHTTPResponse]:
        """A GET whose body is left unread, such as a watch. `seconds` bounds each silence."""
        path, sent, seconds = with_query(path, params), headers or {}, scaled(seconds)

        def attempt() -> urllib3.BaseHTTPResponse | Reply:
            deadline = time.monotonic() + seconds
            response = self._send("GET", path, None, sent, seconds)
            return self._read("GET", path, response, deadline) if response.status in (401, 403, 429) else response

        response = self.persist(attempt, sent, patience=seconds if obey_retry_after else None)
        if isinstance(response, Reply):
            content, status = io.BytesIO(response.content), response.status
            response = urllib3.HTTPResponse(content, response.headers, status, preload_content=False)
        self.note("request", f"GET {path} -> {response.status} (streamed)")
        try:
            yield response
        except urllib3.exceptions.HTTPError as error:
            raise NoAnswer(f"GET {path} was cut short: {error}") from None
        finally:
            response.close()

    def watch(self, path: str, *, params: Params | None = None, seconds: int = 30) -> Iterator[Object]:
        """The events of a watch, ERROR ones too, until the server ends it after `seconds`.

        It is never begun again, as that would hide the events that a 410 says were lost.
        """
        query: Params = {"watch": "true", "timeoutSeconds": seconds, **(params or {})}
        limit = int(query["timeoutSeconds"] or seconds) + _WATCH_GRACE_SECONDS
        # From 1.31, a watch gets 429 while its kind's cache is starting.
        with self.stream(path, params=query, seconds=limit, obey_retry_after=True) as response:
            deadline, rest = time.monotonic() + max(scaled(limit), limit), b""
            if response.status != 200:
                self._read("GET", path, response, deadline).require()
            for piece in _pieces(response, deadline):
                *lines, rest = (rest + piece).split(b"\n")
                yield from map(json.loads, lines)
            if rest:
                raise NoAnswer(f"GET {path} was cut short within an event")

    def persist(self, attempt: Callable[[], T], headers: Mapping[str, str], *, patience: float | None) -> T:
        """Calls `attempt` again while it gives a Reply of 429, waiting up to `patience` seconds in all.

        Every kind of request goes through here. `headers` are the caller's own.
        """
        began, answer = time.monotonic(), attempt()
        for _ in range(_THROTTLED_ATTEMPTS - 1):
            delay = answer.retry_after if isinstance(answer, Reply) and answer.status == 429 else None
            if patience is None or delay is None or time.monotonic() + delay > began + patience:
                break
            time.sleep(delay)
            answer = attempt()
        return answer

    def version(self, seconds: float = REQUEST_SECONDS) -> Version:
        return Version.parse(self.quiet.get("/version", seconds=seconds).require()["gitVersion"])

    def close(self) -> None:
        self._pool.clear()

    def _send(
        self, method: str, path: str, body: Any, headers: Mapping[str, str], seconds: float
    ) -> urllib3.BaseHTTPResponse:
        self.guard(method, as_the_server_reads(method, path, body))
        if body is not None and not isinstance(body, bytes):
            body = (body if isinstance(body, str) else json.dumps(body)).encode()
        standard = {"Accept": "application/json, */*", "User-Agent": f"kubematrix/{__version__}"}
        try:
            return self._pool.request(
                method,
                self.endpoint.server.rstrip("/") + path,
                body=body,
                headers={**standard, **self.endpoint.headers(), **headers},
                timeout=urllib3.Timeout(connect=min(seconds, scaled(_CONNECT_SECONDS)), read=seconds),
                retries=False,
                preload_content=False,
            )
        except urllib3.exceptions.HTTPError as error:
            raise self._no_answer(method, path, error) from None

    def _read(self, method: str, path: str, response: urllib3.BaseHTTPResponse, deadline: float) -> Reply:
        try:
            return Reply(method, path, response.status, response.headers, b"".join(_pieces(response, deadline)))
        except urllib3.exceptions.HTTPError as error:
            response.close()
            raise self._no_answer(method, path, error) from None

    def _no_answer(self, method: str, path: str, error: Exception) -> NoAnswer:
        self.note("request", f"{method} {path} -> no answer", str(error))
        return NoAnswer(f"no answer from {self.endpoint.server} to {method} {path}: {error}")


def _pieces(response: urllib3.BaseHTTPResponse, deadline: float) -> Iterator[bytes]:
    """The body as it arrives. urllib3's own time-out bounds only each silence."""
    while piece := response.read1(1 << 20):
        if time.monotonic() > deadline and not response.closed:
            raise urllib3.exceptions.TimeoutError("timed out while the answer kept coming")
        handed_over = time.monotonic()
        yield piece
        deadline += time.monotonic() - handed_over  # a slow reader is not a slow server


def with_query(path: str, params: Params | None) -> str:
    query = urlencode({name: value for name, value in (params or {}).items() if value is not None}, safe="/,=")
    return f"{path}{'&' if '?' in path else '?'}{query}" if query else path


def _pool(endpoint: Endpoint) -> urllib3.PoolManager:
    options: dict[str, Any] = {"maxsize": 16}
    if endpoint.server.startswith("https:"):
        options |= {"ssl_context": endpoint.tls, "cert_reqs": endpoint.tls.verify_mode}
        if endpoint.tls_server_name:
            options["server_hostname"] = endpoint.tls_server_name
    if not endpoint.proxy:
        return urllib3.PoolManager(**options)
    if login := urllib3.util.parse_url(endpoint.proxy).auth:
        options["proxy_headers"] = urllib3.make_headers(proxy_basic_auth=unquote(login))
    return urllib3.ProxyManager(endpoint.proxy, **options)
