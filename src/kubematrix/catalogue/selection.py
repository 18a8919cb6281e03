"""Which behaviours a run, a list or a diff takes: by id, tag, change and shard."""

import hashlib
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from fnmatch import fnmatchcase
from typing import TYPE_CHECKING

import msgspec

from kubematrix.model.errors import InputError, unknown_choice
from kubematrix.model.versions import Range

if TYPE_CHECKING:
    from kubematrix.catalogue.marker import Declaration


def matches(id: str, glob: str) -> bool:
    """Brackets in an id are its case, so the id itself matches, and so does the id without them."""
    id, glob = id.lower(), glob.lower()
    return glob in (id, id.partition("[")[0]) or fnmatchcase(id, glob)


def select(tags_by_id: Mapping[str, Collection[str]], globs: Sequence[str], tags: Sequence[str] = ()) -> set[str]:
    """The ids that match any glob and have any of the tags. A glob or a tag that chooses nothing is an error."""
    chosen = set() if globs else set(tags_by_id)
    for glob in globs:
        if not (found := {id for id in tags_by_id if matches(id, glob)}):
            raise unknown_choice("behaviour", glob, tags_by_id)
        chosen |= found
    known = {tag for own in tags_by_id.values() for tag in own}
    for tag in tags:
        if tag not in known:
            raise unknown_choice("tag", tag, known)
    if tags and not (chosen := {id for id in chosen if set(tags).intersection(tags_by_id[id])}):
        raise InputError(f"no behaviour of {', '.join(globs)} has the tag {' or '.join(tags)}. Leave one option out.")
    return chosen


def may_declare(source: str, tags: Sequence[str]) -> bool:
    """Whether a bundled file can have a behaviour with one of these tags. Two are always spelled out in it."""
    return any(tag not in ("core", "regression") or f'"{tag}' in source for tag in tags)


def changing(declarations: Iterable["Declaration"], span: Range, gates: Mapping[str, bool]) -> set[str]:
    """The ids whose expectation differs between the two ends. `gates` are the user's."""
    found = {
        one.behaviour.id
        for one in declarations
        if len(
            {
                one.behaviour.timeline.expected(end, one.setup_for(end).gates | dict(gates))
                for end in (span.first, span.last)
            }
        )
        > 1
    }
    if not found:
        raise InputError(f"none of these behaviours should differ from {span.first} to {span.last}. Widen the range.")
    return found


def shard_of(declarations: Iterable["Declaration"], index: int, count: int) -> set[str]:
    """The ids in one of `count` parts of about equal time. It depends on nothing but what the tests declare."""
    groups: dict[str, dict[str, float]] = defaultdict(dict)
    for declared in declarations:
        groups[_cluster_of(declared) or declared.behaviour.id][declared.behaviour.id] = declared.seconds
    if len(groups) < count:
        raise InputError(f"these behaviours can't be split into {count} shards. Use at most {len(groups)}.")
    shards: list[dict[str, float]] = [{} for _ in range(count)]
    for group in sorted(groups.values(), key=lambda group: (-sum(group.values()), min(group))):
        min(shards, key=lambda shard: (sum(shard.values()), len(shard))).update(group)
    return set(shards[index - 1])


def fingerprint(declarations: Iterable["Declaration"]) -> str:
    """Equal for shards that were cut from the same behaviours in the same way."""
    facts = sorted({(one.behaviour.id, one.seconds, _cluster_of(one)) for one in declarations})
    return hashlib.sha256(msgspec.json.encode(facts)).hexdigest()[:12]


def _cluster_of(declared: "Declaration") -> str:
    """Behaviours with the same setup stay together, so that only one shard starts their cluster."""
    if callable(setup := declared.setup):
        return f"{setup.__module__.removeprefix('kubematrix.')}.{getattr(setup, '__qualname__', '')}"
    return msgspec.json.encode(setup, order="sorted").decode() if setup else ""
