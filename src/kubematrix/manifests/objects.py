"""The Kubernetes objects in a document."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from kubematrix.manifests.documents import Document, Lines, Unreadable
from kubematrix.model.objects import ObjectRef

FieldPath = tuple[str | int, ...]
Source = Literal["manifest", "live-object", "last-applied", "helm-release"]


@dataclass(frozen=True, eq=False)
class Manifest:
    """One object of the user's. `body` is what kubectl would send, and has an apiVersion and a kind."""

    file: str
    line: int
    body: dict[str, Any]
    lines: Lines = field(default=None, repr=False)
    repeated_keys: tuple[tuple[int, str], ...] = ()
    source: Source = "manifest"
    origin: str = ""
    """What it is part of, as in "the chart shop"."""

    @property
    def metadata(self) -> dict[str, Any]:
        return metadata if isinstance(metadata := self.body.get("metadata"), dict) else {}

    @property
    def is_stored(self) -> bool:
        """It comes from a cluster, as with `kubectl get`."""
        return bool(self.metadata.get("uid") or self.metadata.get("resourceVersion"))

    @property
    def api_version(self) -> str:
        return str(self.body["apiVersion"])

    @property
    def group(self) -> str:
        return self.api_version.rpartition("/")[0]

    @property
    def kind(self) -> str:
        return str(self.body["kind"])

    @property
    def name(self) -> str:
        """Its name, or else its generateName, or else nothing."""
        return self._metadata("name") or self._metadata("generateName")

    @property
    def namespace(self) -> str | None:
        return self._metadata("namespace") or None

    @property
    def ref(self) -> ObjectRef:
        return ObjectRef(
            api_version=self.api_version,
            kind=self.kind,
            namespace=self.namespace,
            name=self.name,
            file=self.file,
            line=self.line,
        )

    def line_of(self, path: FieldPath) -> int:
        """The line of a field, or of the nearest field around it that was written."""
        line, lines = self.line, self.lines
        for step in path:
            if not lines or step not in lines:
                break
            line, lines = lines[step]
        return line

    def _metadata(self, key: str) -> str:
        value = self.metadata.get(key)
        return "" if value is None else str(value)


@dataclass(frozen=True)
class Remark:
    file: str
    line: int | None
    message: str

    def __str__(self) -> str:
        return f"{self.file}{f':{self.line}' if self.line else ''}: {self.message}"


@dataclass
class Reading:
    manifests: list[Manifest] = field(default_factory=list)
    problems: list[Remark] = field(default_factory=list)
    """What could not be read. The rest still was."""
    skipped: list[Remark] = field(default_factory=list)
    """The files in a directory that are no manifests."""
    unread: list[Remark] = field(default_factory=list)
    """Among the skipped: those that seem to hold objects all the same."""
    oversized: list[Remark] = field(default_factory=list)
    """Among the problems: what is past a limit of size."""
    settings: list[Manifest] = field(default_factory=list)
    """Among the skipped: the configuration of Kubernetes' programs."""
    charts: list[Path] = field(default_factory=list)
    kustomizations: list[Path] = field(default_factory=list)
    refusals: list[Remark] = field(default_factory=list)
    """The charts that declare themselves unfit for the version for which they were rendered."""

    def add(self, other: "Reading") -> None:
        for name, entries in vars(other).items():
            getattr(self, name).extend(entries)


def resembles_object(value: Any) -> bool:
    """Whether it is meant as a Kubernetes object, even a faulty one. Chart.yaml, with an apiVersion alone, isn't."""
    if isinstance(value, list):
        return any(isinstance(item, dict) and resembles_object(item) for item in value)
    return isinstance(value, dict) and len({"apiVersion", "kind", "metadata"} & value.keys()) >= 2


def objects_in(document: Document, file: str) -> Iterator[Manifest | Unreadable]:
    value, repeated = document.value, document.repeated_keys
    if not isinstance(value, dict):
        shape = "a list. Wrap it in `kind: List`, or separate the objects with ---" if type(value) is list else "text"
        yield Unreadable(document.line, f"this is not a Kubernetes object but {shape}.")
    elif missing := [key for key in ("apiVersion", "kind") if not (isinstance(value.get(key), str) and value[key])]:
        yield Unreadable(document.line, f"this is not a Kubernetes object: it has no {' and no '.join(missing)}.")
    elif value["kind"] == "List" or (value["kind"].endswith("List") and "items" in value):
        yield from _items(document, file)
    else:
        yield Manifest(file, document.line, value, document.lines, tuple(repeated))


def _items(document: Document, file: str) -> Iterator[Manifest | Unreadable]:
    whole = document.value
    items = whole.get("items") or []
    if not isinstance(items, list) or "items" not in whole:
        yield Unreadable(document.line, f"a {whole['kind']} needs `items`, with a list of objects.")
        return
    places = (document.lines or {})["items"][1] or {}
    for index, item in enumerate(items):
        line, lines = places[index]
        if isinstance(item, dict) and not (item.get("kind") or item.get("apiVersion")):  # as in a raw PodList
            item = item | {"apiVersion": whole["apiVersion"], "kind": whole["kind"].removesuffix("List")}
        end = places[index + 1][0] if index + 1 in places else float("inf")
        repeated = [key for key in document.repeated_keys if line <= key[0] < end]
        yield from objects_in(Document(line, item, lines, repeated), file)
