"""Takes the data out of a Secret, before it can reach a server, a log or a message."""

from dataclasses import replace
from typing import Any

from kubematrix.check import values
from kubematrix.check.unfinished import placeholder_in
from kubematrix.manifests import Manifest
from kubematrix.manifests.records import LAST_APPLIED

# An empty JSON object, which every type of Secret takes.
_TEXT, _BASE64 = "{}", "e30="


def without_data(manifest: Manifest) -> Manifest:
    if (manifest.api_version, manifest.kind) != ("v1", "Secret"):
        return manifest
    body = dict(manifest.body)
    for key, stand_in in (("data", _encoded), ("stringData", _plain)):
        if isinstance(entries := body.get(key), dict):
            body[key] = {name: stand_in(value) for name, value in entries.items()}
        elif entries is not None:
            body[key] = _TEXT
    if isinstance(annotations := manifest.metadata.get("annotations"), dict):
        # Other tools than kubectl keep a copy of the whole object too.
        kept = {name: _plain(value) for name, value in annotations.items() if name != LAST_APPLIED}
        body["metadata"] = manifest.metadata | {"annotations": kept}
    return replace(manifest, body=body)


def _plain(value: Any) -> Any:
    """A value that is at fault stays so."""
    return _TEXT if isinstance(value, str) else None if value is None else 0


def _encoded(value: Any) -> Any:
    if not isinstance(value, str):
        return _plain(value)
    try:
        values.binary(value)
    except ValueError:
        return "${...}" if placeholder_in(value) else "!"
    return _BASE64
