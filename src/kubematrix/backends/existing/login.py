"""Gets a context's credentials, and renews them before they expire. Nothing is written back."""
# mypy: allow-untyped-calls

import base64
import datetime
import math
import ssl
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from kubematrix.backends.existing.kubeconfig import Context
from kubematrix.files import read_user_text
from kubematrix.model.errors import ClusterError, InputError

T = TypeVar("T")
LOGIN_SECONDS = 120
"""Long enough for a login in a browser."""
_REREAD_SECONDS = 60


@dataclass(frozen=True)
class Login:
    authorization: str | None = None
    certificate: bytes = b""
    """The client's certificate and its key, in PEM."""
    renew_at: float = math.inf


def log_in(context: Context) -> Login:
    user = context.user
    halves = [decoded(context, user, f"client-{half}-data") for half in ("certificate", "key")]
    certificate = b"\n".join(filter(None, halves))
    soon = time.time() + _REREAD_SECONDS
    if "tokenFile" in user:
        return Login(_bearer(context, read_user_text(Path(user["tokenFile"]))), certificate, soon)
    if "token" in user:
        return Login(_bearer(context, user["token"]), certificate)
    if "auth-provider" in user or "username" in user:
        return Login(_in_time(context, _from_provider), certificate, soon)
    if "exec" in user and not certificate:
        return _in_time(context, _from_plugin)
    return Login(None, certificate)


def decoded(context: Context, entry: dict[str, str], field: str) -> bytes:
    try:
        return base64.b64decode(entry.get(field, ""))
    except ValueError:
        raise InputError(f"the {field} of the context {context.name} is not base64. Get a new kubeconfig.") from None


def _bearer(context: Context, token: str) -> str:
    token = token.strip()
    if not (token and token.isascii() and token.isprintable()):
        raise InputError(f"the token of the context {context.name} is not one line of ASCII text. Get a new one.")
    return f"Bearer {token}"


def _from_provider(context: Context) -> str:
    from kubernetes.client import Configuration
    from kubernetes.config.kube_config import KubeConfigLoader

    provider = context.user.get("auth-provider", {})
    if provider.get("name") == "oidc" and isinstance(config := provider.get("config"), dict):
        _complete_oidc(config)
    document = {
        "contexts": [{"name": "chosen", "context": {"cluster": "chosen", "user": "chosen"}}],
        "clusters": [{"name": "chosen", "cluster": {}}],
        # A refreshed token lands in this dict, and so lasts as long as the process.
        "users": [{"name": "chosen", "user": context.user}],
    }
    configuration = Configuration()
    KubeConfigLoader(document, active_context="chosen").load_and_set(configuration)
    if not configuration.api_key:
        raise ValueError("it gives no token. Switch to your vendor's credential plugin")
    return str(next(iter(configuration.api_key.values())))


def _complete_oidc(config: dict[str, str]) -> None:
    """Adds what kubectl takes for granted, and the `kubernetes` package doesn't."""
    import certifi

    config.setdefault("client-secret", "")
    # With no authority named, it would send the refresh token wherever an unverified issuer says.
    if not (config.get("idp-certificate-authority") or config.get("idp-certificate-authority-data")):
        config.pop("idp-certificate-authority-data", None)
        config["idp-certificate-authority"] = ssl.get_default_verify_paths().cafile or certifi.where()


def _from_plugin(context: Context) -> Login:
    # KubeConfigLoader would log a plugin's failure, and go on as an anonymous user.
    from kubernetes.config.exec_provider import ExecProvider
    from kubernetes.config.kube_config import ConfigNode

    plugin = context.user["exec"]
    try:
        status = ExecProvider(ConfigNode("exec", plugin), None, ConfigNode("cluster", context.cluster)).run()
    except FileNotFoundError:
        hint = str(plugin.get("installHint") or "Install it, or put it on PATH").strip()
        raise ValueError(f"its credential plugin {plugin['command']} was not found. {hint}") from None
    halves = [status.get("clientCertificateData"), status.get("clientKeyData")]
    if not (status.get("token") or all(halves)):
        raise ValueError(f"its credential plugin {plugin['command']} gave neither a token nor a certificate and key")
    renew_at = math.inf
    if expiry := status.get("expirationTimestamp"):
        left = datetime.datetime.fromisoformat(expiry).timestamp() - time.time()
        renew_at = time.time() + max(left / 2, left - _REREAD_SECONDS)
    authorization = _bearer(context, status["token"]) if status.get("token") else None
    return Login(authorization, "\n".join(halves).encode() if all(halves) else b"", renew_at)


def _in_time(context: Context, work: Callable[[Context], T]) -> T:
    result: Future[T] = Future()

    def attempt() -> None:
        try:
            result.set_result(work(context))
        except Exception as error:
            result.set_exception(error)

    threading.Thread(target=attempt, daemon=True).start()
    try:
        return result.result(LOGIN_SECONDS)
    except Exception as error:
        cause = str(error).rstrip(".") if result.done() else f"no credentials came within {LOGIN_SECONDS} s"
        raise ClusterError(
            f"can't log in to the context {context.name}: {cause}. Check that kubectl works with it."
        ) from None
