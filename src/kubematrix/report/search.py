"""The words by which a row is found."""

import re
from collections.abc import Iterator
from urllib.parse import urlsplit

import msgspec

from kubematrix.model.behaviours import Behaviour
from kubematrix.report.kinds import kind_of

_KEP = re.compile(r"(?:kep\.k8s\.io/|/enhancements/(?:issues/|.*/keps/[^/]+/))(\d+)")


def keywords(behaviour: Behaviour) -> str:
    """In lower case, and each once."""
    return " ".join(dict.fromkeys(" ".join(_phrases(behaviour)).lower().split()))


def kep_of(link: str) -> str | None:
    return match[1] if (match := _KEP.search(link)) else None


def _phrases(behaviour: Behaviour) -> Iterator[str]:
    line = behaviour.timeline
    yield from (behaviour.id, behaviour.must, behaviour.description, behaviour.remedy, kind_of(behaviour).key)
    yield from (*behaviour.tags, *behaviour.needs, *behaviour.uses, *behaviour.covers, *line.also_gates)
    yield from filter(None, (line.gate, line.alpha, line.default, line.stable, line.until))
    for link in behaviour.links:
        # The path of a page of documentation names its topics, and that of a fix its number.
        yield f"kep-{kep} kep{kep}" if (kep := kep_of(link)) else _path(link)
    for rule in behaviour.affects:
        for value in msgspec.structs.astuple(rule):
            yield from (word for word in (value if isinstance(value, tuple) else [value]) if isinstance(word, str))


def _path(link: str) -> str:
    try:
        parts = urlsplit(link)
    except ValueError:
        return ""
    return re.sub(
        r"^/(docs(/concepts|/tasks|/reference)?|kubernetes/kubernetes)/", "", f"{parts.path} {parts.fragment}"
    )
