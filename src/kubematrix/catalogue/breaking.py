"""Finds the breaking behaviours that affect an object."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from pathlib import PurePosixPath
from typing import Any, NamedTuple

from kubematrix.model import affects
from kubematrix.model.affects import ApiVersion, ObjectsWith, Place, PodsWith, Rule, Subject
from kubematrix.model.behaviours import Behaviour

_PROGRAMS = ("kube", "etcd")


class Hit(NamedTuple):
    behaviour: Behaviour
    place: Place
    """Within the object. Empty where the whole of it is meant."""
    names: tuple[str, ...] = ()
    """The flags or gates that it sets."""


class Breaking:
    """The rules, sorted by what they can match, as most objects concern few of them."""

    def __init__(self, behaviours: Iterable[Behaviour]) -> None:
        self.by_id = {behaviour.id: behaviour for behaviour in behaviours}
        self.behaviours = [behaviour for behaviour in self.by_id.values() if behaviour.affects]
        self._by_kind: dict[str, list[tuple[Behaviour, ObjectsWith | ApiVersion]]] = defaultdict(list)
        self._of_pods: list[tuple[Behaviour, PodsWith]] = []
        self._of_programs: list[tuple[Behaviour, affects.Flags | affects.Gates]] = []
        for behaviour in self.behaviours:
            for rule in behaviour.affects:
                self._add(behaviour, rule)

    def hits(self, subject: Subject) -> list[Hit]:
        """On any version, and one for each behaviour."""
        found: dict[str, Hit] = {}
        for hit in (*(self._in_object(subject) if isinstance(subject, Mapping) else ()), *self._in_settings(subject)):
            first = found.setdefault(hit.behaviour.id, hit)
            found[hit.behaviour.id] = first._replace(names=tuple(dict.fromkeys((*first.names, *hit.names))))
        return list(found.values())

    def _add(self, behaviour: Behaviour, rule: Rule) -> None:
        if isinstance(rule, PodsWith):
            self._of_pods.append((behaviour, rule))
        elif isinstance(rule, ObjectsWith | ApiVersion):
            for kind in rule.kinds if isinstance(rule, ApiVersion) else rule.kind.split("|"):
                self._by_kind[kind].append((behaviour, rule))
        else:
            self._of_programs.append((behaviour, rule))

    def _in_object(self, body: Mapping[str, Any]) -> Iterator[Hit]:
        for behaviour, rule in self._by_kind.get(str(body.get("kind")), ()):
            if rule.matches(body):
                yield Hit(behaviour, ("apiVersion",) if isinstance(rule, ApiVersion) else rule.place_in(body) or ())
        for template, pod in affects.placed_pods_in(body):
            for behaviour, of_pods in self._of_pods:
                if (place := of_pods.place_in(pod)) and of_pods.holds_in(pod):
                    yield Hit(behaviour, (*template, *(() if place[0] == "metadata" else ("spec",)), *place))

    def _in_settings(self, subject: Subject) -> Iterator[Hit]:
        commands = [one for one in affects.commands_in(subject) if PurePosixPath(one[0]).name.startswith(_PROGRAMS)]
        files = [subject] if isinstance(subject, Mapping) and "featureGates" in subject else []
        candidates: list[Subject] = [*commands, *files]
        for settings in candidates:
            for behaviour, rule in self._of_programs:
                if rule.matches(settings):
                    yield Hit(
                        behaviour, ("featureGates",) if settings is subject and files else (), rule.set_in(settings)
                    )


@cache
def bundled_breaking() -> Breaking:
    from kubematrix.catalogue.bundled import bundled_declarations  # it loads pytest and every suite

    return Breaking(declared.behaviour for declared in bundled_declarations())
