"""Picks one context out of the user's kubeconfig files, which are only ever read.

The merge is kubectl's, in which the first file wins. The `kubernetes` package lets the last file choose the current
context, and so would test another cluster than the one that kubectl shows.
"""

import base64
import json
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec

from kubematrix.client.reply import Object
from kubematrix.files import read_user_text
from kubematrix.model.errors import InputError, unknown_choice

_SECTIONS = {"contexts": "context", "clusters": "cluster", "users": "user"}
_EMBEDDED = ("certificate-authority", "client-certificate", "client-key")
_TEXT_FIELDS = (
    *_EMBEDDED,
    *(f"{field}-data" for field in _EMBEDDED),
    *("cluster", "user", "server", "proxy-url", "tls-server-name", "token", "tokenFile", "username", "password"),
    *("as", "as-uid"),
)
_FIELD_TYPES: dict[str, Any] = dict.fromkeys(_TEXT_FIELDS, str) | {
    "insecure-skip-tls-verify": bool,
    "exec": dict[str, Any],
    "auth-provider": dict[str, Any],
    "as-groups": list[str],
    "as-user-extra": dict[str, list[str]],
}


@dataclass(frozen=True)
class Context:
    """One context, complete in itself: it names no file by a relative path."""

    name: str
    cluster: Object
    user: Object
    namespace: str | None = None

    @property
    def server(self) -> str:
        server = str(self.cluster["server"])
        return server if "://" in server else f"https://{server}"

    def as_kubeconfig(self) -> str:
        context = {"cluster": self.name, "user": self.name} | ({"namespace": self.namespace} if self.namespace else {})
        document = {
            "apiVersion": "v1",
            "kind": "Config",
            "current-context": self.name,
            "contexts": [{"name": self.name, "context": context}],
            "clusters": [{"name": self.name, "cluster": self.cluster}],
            "users": [{"name": self.name, "user": self.user}],
        }
        return json.dumps(document, indent=1, ensure_ascii=False, default=str)


def users_files() -> list[Path]:
    """Those that KUBECONFIG lists, else the one in the home directory. As for kubectl, some may be missing."""
    names = [name for name in os.environ.get("KUBECONFIG", "").split(os.pathsep) if name] or ["~/.kube/config"]
    if found := [path for name in names if os.path.exists(path := Path(name).expanduser())]:  # noqa: PTH110
        return found
    raise InputError(f"there is no kubeconfig at {' or '.join(names)}. Set KUBECONFIG to your cluster's.")


def read_context(files: list[Path], wanted: str | None = None) -> Context:
    """The context of this name, or else the current one."""
    found: dict[str, dict[str, tuple[Object, Path]]] = {section: {} for section in _SECTIONS}
    where = ", ".join(map(str, files))
    for path in files:
        document = _document(path)
        wanted = wanted or str(document.get("current-context") or "")
        for section, key in _SECTIONS.items():
            for name, entry in _entries(document, section, key, path).items():
                found[section].setdefault(name, (entry, path))
    if not found["contexts"]:
        raise InputError(f"there is no context in {where}. Set KUBECONFIG to your cluster's kubeconfig.")
    if not wanted:
        choices = ", ".join(sorted(found["contexts"]))
        raise InputError(f"there is no current context in {where}. Choose with --k8s-context: {choices}")
    if wanted not in found["contexts"]:
        raise unknown_choice("context", wanted, found["contexts"])
    context = _checked(*found["contexts"][wanted])

    def part(section: str) -> Object:
        name = context.get(_SECTIONS[section], "")
        if name not in found[section]:
            raise InputError(f"the context {wanted} names the {_SECTIONS[section]} {name!r}, which is not in {where}.")
        entry, path = found[section][name]
        return _self_contained(_checked(entry, path), path)

    cluster = part("clusters")
    if not cluster.get("server"):
        raise InputError(f"the cluster of the context {wanted} has no server. Add its address in {where}.")
    return Context(wanted, cluster, part("users") if context.get("user") else {}, context.get("namespace"))


def _document(path: Path) -> Object:
    import yaml

    text = read_user_text(path)
    try:
        try:
            document = json.loads(text)  # YAML would refuse its tabs
        except ValueError:
            document = next((part for part in yaml.safe_load_all(text) if part is not None), {})
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        # The parser's own message quotes the line, which may hold a credential.
        mark = getattr(error, "problem_mark", None)
        raise InputError(f"{path} is not valid YAML{f' at line {mark.line + 1}' if mark else ''}. Fix it.") from None
    if not isinstance(document, dict):
        raise InputError(f"{path} is not a kubeconfig. Set KUBECONFIG to your cluster's.")
    return document


def _entries(document: Object, section: str, key: str, path: Path) -> dict[str, Object]:
    try:
        entries = {str(entry["name"]): dict(entry.get(key) or {}) for entry in document.get(section) or []}
    except (TypeError, KeyError, ValueError):
        raise InputError(f"in {path}, {section} must be a list of entries with a name and a {key}.") from None
    if len(entries) < len(document.get(section) or []):
        raise InputError(f"in {path}, two {section} have the same name. Rename one.")
    return entries


def _checked(entry: Object, path: Path) -> Object:
    entry = {field: value for field, value in entry.items() if value not in (None, "")}
    for field in entry.keys() & _FIELD_TYPES.keys():
        try:
            msgspec.convert(entry[field], _FIELD_TYPES[field])
        except msgspec.ValidationError as error:
            raise InputError(f"in {path}, {field} is wrong: {error}.") from None
    return entry


def _self_contained(entry: Object, path: Path) -> Object:
    folder = path.absolute().parent
    for field in _EMBEDDED:
        if (name := entry.pop(field, None)) and f"{field}-data" not in entry:
            try:
                entry[f"{field}-data"] = base64.b64encode((folder / name).read_bytes()).decode()
            except (OSError, ValueError) as error:
                raise InputError(f"the {field} that {path} names can't be read: {error}") from None
    if "tokenFile" in entry:  # left as a file, since it may be rotated
        entry["tokenFile"] = str(folder / entry["tokenFile"])
    if os.sep in (command := str(entry.get("exec", {}).get("command", ""))):
        entry["exec"] = entry["exec"] | {"command": str(folder / command)}
    return entry
