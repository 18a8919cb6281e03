"""The kinds of row, which answer different questions."""

from typing import NamedTuple

from kubematrix.model.behaviours import Behaviour, tags_of


class Kind(NamedTuple):
    key: str
    title: str
    question: str


OWN = Kind("own", "Your tests", "Does your own software work?")
CHANGE = Kind("change", "Features and changes", "What does each release bring and take away?")
CORE = Kind("core", "Core profile", "Is the cluster sound?")
REGRESSION = Kind("regression", "Regressions", "Which releases have a bug that shipped?")
KINDS = (OWN, CHANGE, CORE, REGRESSION)


def kind_of(behaviour: Behaviour) -> Kind:
    if behaviour.test or "::" in behaviour.id:
        return OWN
    tags = tags_of(behaviour.id, behaviour.breaking, behaviour.tags)  # 0.1.0 stored none
    return REGRESSION if "regression" in tags else CORE if "core" in tags else CHANGE
