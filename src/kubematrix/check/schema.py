"""The server's own OpenAPI schema. It names a faulty field where the server's reply doesn't."""

import re
import threading
from collections.abc import Iterator
from functools import cached_property
from typing import Any, NamedTuple

from kubematrix.check import values
from kubematrix.client.api import Api
from kubematrix.client.metrics import feature_gates
from kubematrix.client.reply import Object
from kubematrix.manifests import FieldPath
from kubematrix.model.errors import ClusterError

_NAME = r"[`'\"]?([A-Z][A-Za-z0-9]*[a-z][A-Za-z0-9]*[A-Z]\w*)[`'\"]?"
_GATE = re.compile(rf"{_NAME} (?:alpha |beta )?feature|[Ff]eature(?:[- ]?(?:[Gg]ate|flag))? {_NAME}")
_TYPES: dict[str, tuple[str, tuple[type, ...]]] = {
    "string": ("text. Quote it", (str,)),
    "int-or-string": ("a whole number or text", (int, str)),
    "integer": ("a whole number", (int,)),
    "number": ("a number", (int, float)),
    "boolean": ("true or false", (bool,)),
    "array": ("a list", (list,)),
    "object": ("a mapping", (dict,)),
}


class Misfit(NamedTuple):
    path: FieldPath
    wanted: str | None
    """What the value should be, or None for a field that doesn't exist."""


class Schema:
    """It is several megabytes, so it is fetched only when needed."""

    def __init__(self, api: Api) -> None:
        self._api = api
        self._lock = threading.Lock()
        self._definitions: Object = {}
        self._kinds: dict[tuple[str, str], Object] = {}

    def misfits(self, body: Object) -> list[Misfit]:
        return list(self._walk(body, self._of(body), ()))

    def gate_of(self, body: Object, path: FieldPath) -> str | None:
        """The feature gate that the field's description names."""
        schema = self._of(body)
        for step in path:
            schema = self._definitions.get(schema.get("$ref", "").rpartition("/")[2], schema)
            schema = schema.get("items", {}) if isinstance(step, int) else schema.get("properties", {}).get(step, {})
        match = _GATE.search(schema.get("description", ""))
        return (match[1] or match[2]) if match else None

    def gate_named_after(self, path: FieldPath) -> str | None:
        """Some descriptions name no gate. Then only one that is off may have the field's name in its own."""
        name = str(path[-1])
        if name.islower() or not name.isalnum() or name.isdecimal():  # one word, as "resources", proves nothing
            return None
        gates = [gate for gate in self._gates_off if name.lower() in gate.lower()]
        return gates[0] if len(gates) == 1 else None

    @cached_property
    def _gates_off(self) -> list[str]:
        """Servers tell from 1.26."""
        return [gate for gate, is_on in feature_gates(self._api.get("/metrics").text).items() if not is_on]

    def _of(self, body: Object) -> Object:
        with self._lock:
            if not self._definitions:
                self._fetch()
        return self._kinds.get((body["apiVersion"], body["kind"]), {})

    def _fetch(self) -> None:
        reply = self._api.get("/openapi/v2", seconds=120)
        if not (definitions := reply.body.get("definitions")):
            raise ClusterError(f"the server's schema can't be read: {reply}")
        for definition in definitions.values():
            for name in definition.get("x-kubernetes-group-version-kind", ()):
                self._kinds[f"{name['group']}/{name['version']}".removeprefix("/"), name["kind"]] = definition
        self._definitions = definitions

    def _walk(self, value: Any, schema: Object, path: FieldPath) -> Iterator[Misfit]:
        name = schema.get("$ref", "").rpartition("/")[2]
        schema = self._definitions.get(name, schema)
        if value is None:
            return
        if wanted := _wanted_instead(value, schema, name):
            yield Misfit(path, wanted)
        elif isinstance(value, list):
            for index, item in enumerate(value):
                yield from self._walk(item, schema.get("items", {}), (*path, index))
        elif isinstance(value, dict):
            known = schema.get("properties", {})
            for key, item in value.items():
                if known and key not in known:
                    yield Misfit((*path, key), None)
                else:
                    yield from self._walk(item, known.get(key) or schema.get("additionalProperties", {}), (*path, key))


def _wanted_instead(value: Any, schema: Object, name: str) -> str | None:
    is_quantity = name.endswith(".Quantity")
    try:
        if is_quantity:
            values.quantity(value)
            return None
        if schema.get("format") == "byte":
            values.binary(value)
    except ValueError:
        return "a quantity, such as 500m or 1Gi" if is_quantity else "base64"
    wanted, types = _TYPES.get(schema.get("format", "")) or _TYPES.get(schema.get("type", ""), ("", (type(value),)))
    return None if type(value) in types else wanted
