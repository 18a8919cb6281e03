"""What the breaking behaviours of the route do to the objects that they affect."""

from collections.abc import Iterator

from kubematrix.assess.components import is_left_over
from kubematrix.assess.inventory import Affected
from kubematrix.assess.results import Finding, Severity
from kubematrix.assess.route import Route, Stop
from kubematrix.assess.topics import Candidate, api_topic
from kubematrix.check.fields import spell
from kubematrix.check.harms import sentence, surely_stops

_TRACES = ("last-applied", "managed-fields")


def from_timelines(route: Route, affected: list[Affected]) -> Iterator[Candidate]:
    for one in affected:
        if one.is_stored and is_left_over(one.ref.name, route.start.minor):
            continue
        behaviour = one.hit.behaviour
        arrival = route.arrival(behaviour)
        severity = _on_the_route(one, arrival, route) if arrival else _already(one, route)
        if severity:
            is_api = one.hit.place == ("apiVersion",) and one.source != "flags"
            lead = f"as {one.manager or 'kubectl'} last wrote it, " if one.source in _TRACES else ""
            where = f"{spell(one.hit.place)}: " if one.hit.place and not is_api else ""
            finding = Finding(
                severity=severity,
                release=arrival.minor if arrival else None,
                source=one.source,
                behaviour=behaviour.id,
                object=one.ref,
                message=f"{where}{lead}{sentence(one.hit)}",
                remedy=behaviour.remedy,
                origin=one.origin or None,
                gate=behaviour.timeline.gate or next(iter(behaviour.covers), None),
                links=behaviour.links,
            )
            yield Candidate(api_topic(one.manager) if is_api else behaviour.id, finding)


def _on_the_route(one: Affected, arrival: Stop, route: Route) -> Severity | None:
    behaviour = one.hit.behaviour
    if behaviour.harm not in ("refused", "warned"):
        return "blocker" if surely_stops(behaviour, route.gates) else "warning"
    if one.source == "flags":  # no server is sent a program's settings
        return "blocker" if behaviour.harm == "refused" else "warning"
    is_api = one.hit.place == ("apiVersion",)
    if arrival.server or (route.has_server_from(arrival) and one.source not in _TRACES):
        return None  # a real server has answered
    stops_a_tool = not one.is_stored or (is_api and one.source == "helm-release")
    return "blocker" if behaviour.harm == "refused" and stops_a_tool else "warning"


def _already(one: Affected, route: Route) -> Severity | None:
    """What runs in a cluster has lived through it, unless it has stopped."""
    behaviour = one.hit.behaviour
    if not route.has_already(behaviour) or (one.is_stored and one.source == "flags"):
        return None
    if behaviour.harm == "stops":
        return "blocker" if surely_stops(behaviour, route.gates) and not one.is_stored else "warning"
    if one.is_stored:
        return None
    if behaviour.harm == "refused" and not route.has_server_from(route.stops[0]):
        return "blocker"
    return "warning" if behaviour.harm == "may-stop" else None
