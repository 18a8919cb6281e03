"""Finds what was sent to the server and is not in the object that it would store."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from kubematrix.check.values import equivalent
from kubematrix.manifests import FieldPath


class Difference(NamedTuple):
    path: FieldPath
    sent: Any
    stored: Any
    """None where the field is missing."""

    @property
    def may_be_omitted(self) -> bool:
        """Go leaves out empty values. So one that is missing proves nothing by itself."""
        return self.stored is None and not self.sent


def differences(sent: Any, stored: Any, path: FieldPath = ()) -> Iterator[Difference]:
    """Whatever the server adds, reorders or spells differently is no difference. Nor is a null."""
    if sent is None:
        return
    if stored is None:
        if isinstance(sent, dict) and sent and _is_blank(sent):
            yield from differences(sent, {}, path)
        else:
            yield Difference(path, sent, None)
    elif isinstance(sent, dict) and isinstance(stored, dict):
        for key, value in sent.items():
            kept = stored.get(key)
            if type(value) is not str or value != kept:  # most are, and a call for each is slow
                yield from differences(value, kept, (*path, key))
    elif isinstance(sent, list) and isinstance(stored, list):
        for index, item in enumerate(sent):
            yield from _item_differences(item, stored, (*path, index), index if len(sent) == len(stored) else None)
    elif not equivalent(sent, stored) and (sent or sent is False):  # "" and 0 ask for the default
        yield Difference(path, sent, stored)


def _is_blank(value: Any) -> bool:
    return all(map(_is_blank, value.values())) if isinstance(value, dict) else not value


def _item_differences(item: Any, stored: list[Any], path: FieldPath, place: int | None) -> list[Difference]:
    """`place` is the item's index if the list has kept its length."""
    if place is not None and _name(stored[place]) == _name(item):
        found = list(differences(item, stored[place], path))
        if all(difference.may_be_omitted for difference in found):
            return found
        return [] if item in stored else found
    if item is None or item in stored:
        return []
    candidates = (
        other
        for other in stored
        if isinstance(item, dict) == isinstance(other, dict) and _name(item) in ("", _name(other))
    )
    return min(
        (list(differences(item, other, path)) for other in candidates),
        key=lambda found: sum(not difference.may_be_omitted for difference in found),
        default=[Difference(path, item, None)],
    )


def _name(item: Any) -> Any:
    return (item.get("name") if isinstance(item, dict) else None) or ""
