"""Adds what no API server can tell: the breaking behaviours that affect an object."""

import re
from collections.abc import Iterator, Mapping

import msgspec

from kubematrix.catalogue.breaking import Breaking, Hit
from kubematrix.check.fields import finding, spell
from kubematrix.check.results import Finding, Verdict
from kubematrix.manifests import Manifest
from kubematrix.model.affects import ApiVersion, Flags
from kubematrix.model.behaviours import Behaviour, Harm
from kubematrix.model.versions import Version

_LEADS: dict[Harm | None, str] = {
    "stops": "it stops working",
    "may-stop": "it may stop working",
    "differs": "it works differently",
    "refused": "it is refused",
    "warned": "it gets a warning",
}


def sentence(hit: Hit) -> str:
    behaviour = hit.behaviour
    names = f", as it sets {', '.join(hit.names)}" if hit.names else ""
    must = re.split(r"(?<=\.) (?=[A-Z])", behaviour.must)[0].replace("MUST NOT", "must not").replace("MUST", "must")
    rule = "" if hit.names else f" {must}"
    return f"{_LEADS[behaviour.harm]} from {behaviour.timeline.default}{names}.{rule}"


def surely_stops(behaviour: Behaviour, gates: Mapping[str, bool]) -> bool:
    # A gate that it doesn't follow is mostly set to keep the old behaviour.
    may_be_switched_back = any(gate in gates for gate in behaviour.covers)
    # The kubectl in a container is its image's, and is not upgraded with the cluster.
    is_of_an_image = any(isinstance(rule, Flags) and rule.program.startswith("kubectl") for rule in behaviour.affects)
    return behaviour.harm == "stops" and not may_be_switched_back and not is_of_an_image


def with_remedy(fault: Finding, hits: list[Hit]) -> Finding:
    """A server's answer, joined with the behaviour that tests it. `hits` are those that have arrived."""
    for hit in hits:
        behaviour = hit.behaviour
        if fault.verdict == "not-served":
            is_the_cause = any(isinstance(rule, ApiVersion) for rule in behaviour.affects)
        else:
            is_alike = behaviour.harm == {"rejected": "refused", "warned": "warned"}.get(fault.verdict)
            is_the_cause = is_alike and _overlap(fault.field or "", spell(hit.place))
        if is_the_cause:
            return msgspec.structs.replace(
                fault, behaviour=behaviour.id, remedy=behaviour.remedy, gate=behaviour.timeline.gate
            )
    return fault


def _overlap(field: str, other: str) -> bool:
    """A server names a field, the one around it, or one beside it."""
    around = [text.rpartition(".")[0] if text.count(".") > 1 else text for text in (field, other)]
    return all(around) and (field.startswith(around[1]) or other.startswith(around[0]))


class Harms:
    def __init__(self, breaking: Breaking, gates: Mapping[str, bool]) -> None:
        """What merely works differently from an earlier version is no fault on this one. `assess` tells of that."""
        self._breaking, self._gates = breaking, gates

    def add_to(self, findings: list[Finding], manifest: Manifest, version: Version) -> list[Finding]:
        hits = self._breaking.hits(manifest.body)
        hits = [hit for hit in hits if hit.behaviour.timeline.has_arrived(version, self._gates)]
        joined = [with_remedy(fault, hits) for fault in findings]
        return sorted([*joined, *self._unanswered(manifest, hits)], key=lambda one: one.line)

    def _unanswered(self, manifest: Manifest, hits: list[Hit]) -> Iterator[Finding]:
        for hit in hits:
            behaviour = hit.behaviour
            if behaviour.harm in ("stops", "may-stop"):
                verdict: Verdict = "rejected" if surely_stops(behaviour, self._gates) else "warned"
                gate = behaviour.timeline.gate or next(iter(behaviour.covers), None)
                known = {"behaviour": behaviour.id, "remedy": behaviour.remedy, "gate": gate}
                yield finding(verdict, manifest, hit.place, sentence(hit), **known)
