"""The file of --ignore: findings that a user accepts, each with a reason."""

from fnmatch import fnmatchcase
from pathlib import Path

import msgspec
import yaml

from kubematrix.files import read_user_text
from kubematrix.manifests import loaders
from kubematrix.model.errors import InputError
from kubematrix.model.objects import ObjectRef

_KEYS = "Each entry has a reason, and any of object, behaviour, source and message."


class Ignore(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    reason: str
    object: str = ""
    """A glob for a title such as "Deployment shop/web"."""
    behaviour: str = ""
    source: str = ""
    message: str = ""
    """A part of it."""

    def __post_init__(self) -> None:
        if not self.reason.strip():
            raise ValueError("the reason is empty")
        if not (self.object or self.behaviour or self.source or self.message):
            raise ValueError("the entry would accept every finding")

    def covers(self, ref: ObjectRef, behaviour: str | None, source: str, message: str) -> bool:
        globs = ((ref.title, self.object), (behaviour or "", self.behaviour), (source, self.source))
        return self.message in message and all(fnmatchcase(text, glob or "*") for text, glob in globs)


class Ignores:
    def __init__(self, paths: list[Path]) -> None:
        self._places = {entry: place for path in paths for place, entry in _read(path)}
        self._used: set[Ignore] = set()

    def reason_for(self, ref: ObjectRef, behaviour: str | None, source: str, message: str) -> str | None:
        covering = [entry for entry in self._places if entry.covers(ref, behaviour, source, message)]
        self._used.update(covering)
        return covering[0].reason if covering else None

    def stale(self) -> list[str]:
        """The entries that have covered nothing."""
        unused = ((entry, place) for entry, place in self._places.items() if entry not in self._used)
        return [f"{place}: this entry matches no finding. Remove it ({entry.reason})" for entry, place in unused]


def _read(path: Path) -> list[tuple[str, Ignore]]:
    text = read_user_text(path)
    try:
        documents = [*zip(yaml.compose_all(text, loaders.AS_TEXT), yaml.load_all(text, loaders.AS_TEXT), strict=True)]
    except yaml.YAMLError as error:
        at, problem = loaders.explain(error, text)
        raise InputError(f"{path}{f':{at}' if at else ''} is not valid YAML: {problem}") from None
    entries = []
    for document, values in documents:
        if values and not isinstance(values, list):
            raise InputError(f"{path} must be a YAML list. {_KEYS}")
        for node, value in zip(document.value, values, strict=True):
            place = f"{path}:{node.start_mark.line + 1}"
            try:
                entries.append((place, msgspec.convert(value, Ignore)))
            except msgspec.ValidationError as error:
                raise InputError(f"{place}: {error}. {_KEYS}") from None
    return entries
