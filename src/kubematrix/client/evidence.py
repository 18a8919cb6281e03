"""Records what a test saw, with credentials and Secret data removed."""

import base64
import json
import re
import threading
import time
from contextlib import suppress
from typing import Any

from kubematrix.client.reply import Reply, dig
from kubematrix.model.results import Evidence, Kind

REMOVED = "[removed]"
_TEXT_LIMIT = 3000
_ENTRY_LIMIT = 60
_SHORTEST_SECRET = 4
_COMMON = re.compile(r"[A-Za-z][a-z-]{,10}|[A-Z]{,5}|\d{,5}")
"""A secret that looks like a word or a port turns up by chance too. Any other is removed even from within a word."""
_LITERALS = {"true", "false", "null"}
_SECRET_NAME = re.compile(r"(token|password|passwd|secret|private[-_]?key|client-key-data|api[-_]?key)$", re.IGNORECASE)
_NAMES_A_SECRET = re.compile(r"existing\w*Secret")  # a Secret's name, which stays readable elsewhere
_SECRET_TEXT = re.compile(
    r"-----BEGIN [A-Z ]*PRIVATE KEY-----.*?(?:-----END [A-Z ]*PRIVATE KEY-----|\Z)"
    r"|eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*"
    r"|LS0tLS1CRUdJTi[\w+/=]+"  # any PEM block, in base64
    r"|(?<=[Bb]earer )[\w.~+/=-]{8,}"
    r"|(?<=--token[= ])\S+",
    re.DOTALL,
)
_LAST_APPLIED = "kubectl.kubernetes.io/last-applied-configuration"


def _spelt(value: Any) -> str:
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    if isinstance(value, str):
        return value
    return "" if value is None else json.dumps(value, default=repr, ensure_ascii=False)


class Recorder:
    """The evidence of one test."""

    def __init__(self) -> None:
        self._began = time.monotonic()
        self._entries: list[Evidence] = []
        self._secrets: set[str] = set()
        self._object_names: set[str] = set()
        self._lock = threading.Lock()

    def request(self, reply: Reply, sent: Any) -> None:
        about_secrets = re.match(r"/api/v1/(namespaces/[^/]+/)?secrets\b", reply.path) is not None
        title = f"{reply.method} {reply.path} -> {reply.status}"
        received = reply.body or (REMOVED if about_secrets else reply.text)
        if about_secrets and isinstance(sent, str | bytes):
            sent = REMOVED
        received, sent = self._clean(received, about_secrets), self._clean(sent, about_secrets)
        self.add("request", title, _spelt(received), _spelt(sent), reply.warnings)

    def add(
        self,
        kind: Kind,
        title: str,
        detail: Any = "",
        sent: Any = "",
        warnings: list[str] | None = None,
    ) -> None:
        at = round(time.monotonic() - self._began, 2)
        entry = Evidence(
            kind=kind,
            title=title,
            at=at,
            sent=self.describe(sent),
            detail=self.describe(detail),
            warnings=warnings or [],
        )
        with self._lock:
            self._entries.append(entry)

    def describe(self, value: Any) -> str:
        """Any value as text that is safe to store and short enough to read."""
        if isinstance(value, Reply):
            value = value.body if value.ok and value.body else repr(value)
        text = self.scrub(_spelt(self._clean(value)))
        if len(text) > _TEXT_LIMIT:
            half = _TEXT_LIMIT // 2
            return f"{text[:half]} [{len(text) - _TEXT_LIMIT} characters left out] {text[-half:]}"
        return text

    def scrub(self, text: str) -> str:
        for secret in sorted(self._secrets.copy(), key=len, reverse=True):
            if not _COMMON.fullmatch(secret):
                text = text.replace(secret, REMOVED)
            elif secret in text and secret not in self._object_names and secret.lower() not in _LITERALS:
                text = re.sub(rf"(?:(?<![\w-])|(?<=\\[nrt])){re.escape(secret)}(?![\w-])", REMOVED, text)
        return _SECRET_TEXT.sub(REMOVED, text).encode(errors="replace").decode()

    def entries(self) -> list[Evidence]:
        """Everything recorded. Of a very long record, the beginning and the end."""
        with self._lock:
            entries = list(self._entries)
        if (extra := len(entries) - _ENTRY_LIMIT) > 0:
            gap = Evidence(kind="note", title=f"{extra} entries left out", at=entries[10].at)
            entries[10 : 10 + extra] = [gap]
        for entry in entries:  # again, as a secret may have been learnt after its first mention
            entry.title, entry.sent, entry.detail = map(self.scrub, (entry.title, entry.sent, entry.detail))
            entry.warnings = [self.scrub(warning) for warning in entry.warnings]
        return entries

    def learn(self, reply: Reply) -> None:
        """Remembers the secrets in a reply that is not recorded, so that they are removed wherever they turn up."""
        if reply.ok and re.search(r"/(secrets|token)\b", reply.path):
            self._clean(reply.body, "/secrets" in reply.path)

    def keep_secrets_of(self, earlier: "Recorder") -> None:
        """For a test whose fixtures were made during an earlier one."""
        self._secrets |= earlier._secrets

    def _clean(self, value: Any, in_secret: bool = False) -> Any:
        if isinstance(value, list | tuple):
            return [self._clean(item, in_secret) for item in value]
        if not isinstance(value, dict):
            return value
        in_secret = in_secret or value.get("kind") in ("Secret", "SecretList")
        secret_value = (in_secret and "op" in value) or _SECRET_NAME.search(str(value.get("name", "")))
        if isinstance(name := dig(value, "metadata.name"), str):
            self._object_names.add(name)
        cleaned: dict[Any, Any] = {}
        for key, item in value.items():
            if key == "managedFields" and isinstance(item, list):  # the fields themselves would crowd out the object
                cleaned[key] = [{"manager": dig(entry, "manager")} for entry in item]
            elif isinstance(item, str) and _NAMES_A_SECRET.fullmatch(str(key)):
                cleaned[key] = REMOVED
            elif (
                (in_secret and key in ("data", "stringData", _LAST_APPLIED))
                or (key == "value" and secret_value)
                or (isinstance(item, str) and _SECRET_NAME.search(str(key)))
            ):
                cleaned[key] = self._hide(item)
            else:
                cleaned[key] = self._clean(item, in_secret)
        return cleaned

    def _hide(self, value: Any) -> Any:
        if isinstance(value, dict):
            # A token's Secret also holds its namespace's name, which must stay readable elsewhere.
            return {key: REMOVED if key == "namespace" else self._hide(item) for key, item in value.items()}
        if isinstance(value, str):
            forms = {value, base64.b64encode(value.encode(errors="replace")).decode()}
            with suppress(ValueError):
                forms.add(base64.b64decode(value, validate=True).decode())
            if len(value) >= _SHORTEST_SECRET:
                self._secrets |= {form for form in forms if len(form) >= _SHORTEST_SECRET}
        return REMOVED
