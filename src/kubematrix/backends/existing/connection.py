"""The client for a context: its TLS settings, its proxy and its credentials."""

import ipaddress
import re
import ssl
import tempfile
import threading
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import TypeVar
from urllib.parse import quote, urlsplit

from kubematrix.backends.existing.kubeconfig import Context
from kubematrix.backends.existing.login import Login, decoded, log_in
from kubematrix.client.api import Api
from kubematrix.client.endpoint import Endpoint
from kubematrix.client.reply import Reply
from kubematrix.model.errors import ClusterError, InputError, NotRun

T = TypeVar("T")
_DENIED_BY_ROLES = re.compile(r'User "[^"]*" cannot \w+ (resource|path)')


class ContextApi(Api):
    """A refusal of the context's own user says nothing about Kubernetes, so it never reaches a test as a reply."""

    def __init__(self, context: Context) -> None:
        self.context = context
        anonymous = anonymous_endpoint(context)
        # An open connection would keep presenting the old certificate.
        self._headers = headers = _Headers(context, anonymous.tls, on_new_certificate=self.close)
        super().__init__(Endpoint(anonymous.server, anonymous.tls, headers, anonymous.proxy, anonymous.tls_server_name))

    def persist(self, attempt: Callable[[], T], headers: Mapping[str, str], *, patience: float | None) -> T:
        names = [name.lower() for name in headers]
        if "authorization" in names:
            return super().persist(attempt, headers, patience=patience)
        login = self._headers.login()
        answer = super().persist(attempt, headers, patience=patience)
        # Credentials may end before their time, and a plugin need not name one. A 401 changed nothing on the server.
        if isinstance(answer, Reply) and answer.status == 401 and self._headers.replace(login):
            answer = super().persist(attempt, headers, patience=patience)
        if isinstance(answer, Reply):
            self._check(answer, impersonating=any(name.startswith("impersonate-") for name in names))
        return answer

    def _check(self, reply: Reply, *, impersonating: bool) -> None:
        if reply.status == 401:
            raise ClusterError(
                f"{self.endpoint.server} refuses the credentials of the context {self.context.name}. "
                "Log in again, or choose another with --k8s-context."
            )
        if (
            reply.status == 403
            and _DENIED_BY_ROLES.search(reply.message)
            and (not impersonating or "cannot impersonate" in reply.message)
        ):
            raise NotRun(f"needs a permission that the context {self.context.name} lacks: {reply.message}")


def anonymous_endpoint(context: Context) -> Endpoint:
    return Endpoint(context.server, _tls(context), dict, _proxy(context), context.cluster.get("tls-server-name"))


class _Headers:
    def __init__(self, context: Context, tls: ssl.SSLContext, on_new_certificate: Callable[[], None]) -> None:
        self._context, self._tls, self._on_new_certificate = context, tls, on_new_certificate
        self._impersonation = _impersonation(context)
        self._login = Login(renew_at=0)
        self._lock = threading.Lock()

    def __call__(self) -> dict[str, str]:
        authorization = self.login().authorization
        return self._impersonation | ({"Authorization": authorization} if authorization else {})

    def login(self, refused: Login | None = None) -> Login:
        """The credentials to use now. Of several threads that were refused the same ones, one logs in again."""
        with self._lock:
            if self._login is refused or time.time() >= self._login.renew_at:
                login = log_in(self._context)
                if login.certificate and login.certificate != self._login.certificate:
                    self._present(login.certificate)
                self._login = login
            return self._login

    def replace(self, refused: Login) -> bool:
        """Whether there are other credentials to try."""
        login = self.login(refused)
        return (login.authorization, login.certificate) != (refused.authorization, refused.certificate)

    def _present(self, certificate: bytes) -> None:
        with tempfile.TemporaryDirectory() as folder:  # ssl takes a key only from a file
            Path(folder, "client.pem").write_bytes(certificate)
            try:
                self._tls.load_cert_chain(Path(folder, "client.pem"), password="")
            except ssl.SSLError as error:
                raise InputError(
                    f"the client certificate and key of the context {self._context.name} are not a pair in PEM "
                    f"({error.reason or 'unreadable'}). Get a new kubeconfig."
                ) from None
        self._on_new_certificate()


def _impersonation(context: Context) -> dict[str, str]:
    user = context.user
    lists = {"Impersonate-Group": user.get("as-groups", [])} | {
        f"Impersonate-Extra-{quote(key, safe='')}": values for key, values in user.get("as-user-extra", {}).items()
    }
    if any(len(values) > 1 for values in lists.values()):
        raise InputError(f"the context {context.name} impersonates several groups or extra values. Keep one of each.")
    single = {"Impersonate-User": user.get("as"), "Impersonate-Uid": user.get("as-uid")}
    return {name: value for name, value in single.items() if value} | {
        name: values[0] for name, values in lists.items() if values
    }


def _tls(context: Context) -> ssl.SSLContext:
    authority = decoded(context, context.cluster, "certificate-authority-data").decode("ascii", errors="ignore")
    try:
        tls = ssl.create_default_context(cadata=authority or None)
    except ssl.SSLError:
        raise InputError(
            f"the certificate authority of the context {context.name} is not a PEM certificate. Get a new kubeconfig."
        ) from None
    # As kubectl does, accept an intermediate authority, and certificates that have no key identifiers.
    tls.verify_flags = (tls.verify_flags | ssl.VERIFY_X509_PARTIAL_CHAIN) & ~ssl.VERIFY_X509_STRICT
    if context.cluster.get("insecure-skip-tls-verify"):
        tls.check_hostname, tls.verify_mode = False, ssl.CERT_NONE
    return tls


def _proxy(context: Context) -> str | None:
    from urllib.request import getproxies_environment

    try:
        server = urlsplit(context.server)
        if server.scheme not in ("http", "https") or not server.hostname or server.port == 0:
            raise ValueError
    except ValueError:
        raise InputError(f"the server of the context {context.name} must be like https://HOST:PORT.") from None
    proxy: str | None = context.cluster.get("proxy-url")
    variables = getproxies_environment()
    if not proxy and not _is_direct(server.hostname, server.port, variables.get("no", "")):
        proxy = variables.get(server.scheme)
    if proxy and "://" not in proxy:
        proxy = f"http://{proxy}"
    if proxy and not re.fullmatch(r"https?://([^/]*@)?([\w.-]+|\[[\w:.]+\])(:\d{1,5})?/?", proxy):
        raise InputError(
            f"the proxy for the context {context.name} must be like http://HOST:PORT. "
            "For SOCKS, forward a local port to the API server, and set tls-server-name."
        )
    return proxy


def _is_direct(host: str, port: int | None, no_proxy: str) -> bool:
    """Go's reading of NO_PROXY, which unlike Python's knows address ranges."""
    for entry in ("localhost", "127.0.0.0/8", "::1", *no_proxy.lower().replace(",", " ").split()):
        with suppress(ValueError):
            if ipaddress.ip_address(host) in ipaddress.ip_network(entry, strict=False):
                return True
        name = entry.removesuffix(f":{port or 443}").removeprefix("*")
        if entry == "*" or host == name or host.endswith(name if name.startswith(".") else f".{name}"):
            return True
    return False
