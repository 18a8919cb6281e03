"""Gathers an assessment: the input, the servers' answers along the route, and what the timelines add."""

from dataclasses import dataclass
from pathlib import Path

from kubematrix.assess import answers, budgets, topics, usage, versions, webhooks
from kubematrix.assess.inventory import Inventory
from kubematrix.assess.live import LiveCluster
from kubematrix.assess.results import Assessment, Finding, Ignored, NotChecked
from kubematrix.assess.route import Route, Stop
from kubematrix.assess.secrets import without_data
from kubematrix.assess.timelines import from_timelines
from kubematrix.backends.base import Backend
from kubematrix.backends.pool import Pool
from kubematrix.catalogue.breaking import bundled_breaking
from kubematrix.check.entries import Judged
from kubematrix.check.ignores import Ignores
from kubematrix.check.runner import judge_on, spec_for
from kubematrix.manifests import Manifest, Reading
from kubematrix.model.spec import Setup
from kubematrix.rendering.helm import Charts

_WITHOUT_A_CLUSTER = "No cluster was read, so its clients, nodes, flags and stored objects are out of scope."
_WITHOUT_PODS_AND_SERVICES = {"Pod", "Service", "Namespace"}


@dataclass(frozen=True)
class Servers:
    pool: Pool
    backend: Backend
    setup: Setup
    namespace: str

    def judge(self, stops: list[Stop], manifests: list[Manifest], charts: Charts) -> list[Judged]:
        wanted = [stop.server for stop in stops if stop.server and (manifests or charts.paths)]
        specs = [spec_for(str(release), self.setup) for release in wanted]
        return list(judge_on(self.pool, self.backend, specs, manifests, self.namespace, charts))


def assess(
    route: Route, reading: Reading, values: list[Path], live: LiveCluster | None, servers: Servers
) -> Assessment:
    breaking = bundled_breaking()
    inventory = Inventory(breaking, servers.namespace)
    result = Assessment(route=[str(stop.version) for stop in (route.start, *route.stops)], not_checked=route.gaps())
    earlier_metrics = live.metrics() if live else ""
    inventory.add_all(live.objects() if live else ())
    inventory.add_all([*reading.manifests, *reading.settings])
    charts = Charts(reading.charts, values, without_data)
    along = servers.judge(route.stops, inventory.written, charts)
    before = _at_the_start(route, along, inventory, charts, servers)
    if along:
        given = set(inventory.written)
        inventory.add_all(one for one in along[-1].findings if one not in given and one.origin)
    elif charts.paths:
        result.not_checked.append(NotChecked("the charts", "no release of the route has a server to render them for"))
    candidates = [*answers.from_answers(route, before, along, breaking), *from_timelines(route, inventory.affected)]
    sees_all = live is not None and live.unlisted_kinds.isdisjoint(_WITHOUT_PODS_AND_SERVICES)
    result.findings = [
        *topics.distinct(candidates),
        *versions.skew(inventory, route),
        *versions.stored_versions(inventory),
        *budgets.blocked_drains(inventory),
        *webhooks.deadlocks(inventory, sees_all=sees_all),
    ]
    if live:
        _add_usage(result, live, earlier_metrics, route)
    result.objects = inventory.count
    result.not_checked += answers.without_crds(along)
    result.errors += [*map(str, (*reading.problems, *inventory.problems)), *(one for j in along for one in j.errors)]
    result.errors += before.errors if before and not before.findings else ()
    result.notes += [*[_WITHOUT_A_CLUSTER] * (not live), *dict.fromkeys(note for one in along for note in one.notes)]
    if not route.start.server:
        result.notes.append(f"{route.start.minor} has no server here, so what is wrong already may be dated later.")
    return result


def conclude(result: Assessment, ignores: Ignores) -> None:
    findings, result.findings = topics.in_order(result.findings), []
    for finding in findings:
        if reason := ignores.reason_for(finding.object, finding.behaviour, finding.source, finding.message):
            result.ignored.append(Ignored(finding, reason))
        else:
            result.findings.append(finding)
    result.stale_ignores = [] if result.errors else ignores.stale()
    result.conclude()


def _at_the_start(
    route: Route, along: list[Judged], inventory: Inventory, charts: Charts, servers: Servers
) -> Judged | None:
    """Only the objects with a finding are asked about, which are mostly few or none."""
    troubled = {manifest for judged in along for manifest, found in judged.findings.items() if found}
    if not troubled:
        return None
    titles = {(one.kind, one.name) for one in troubled}  # with an object's other forms, for its update
    needed = set(inventory.surroundings())
    asked = [one for one in inventory.written if one in needed or (one.kind, one.name) in titles]
    return next(iter(servers.judge([route.start], asked, charts)), None)


def _add_usage(result: Assessment, live: LiveCluster, earlier_metrics: str, route: Route) -> None:
    metrics, breaking = live.metrics() if earlier_metrics else "", bundled_breaking()
    result.findings += usage.callers(earlier_metrics, metrics, live.newest, route, breaking)
    for found in usage.stored_unread(metrics, live.avoided, route, breaking):
        if isinstance(found, Finding):
            result.findings.append(found)
        else:
            result.not_checked.append(found)
    if not route.start.version.at_least("1.19"):
        result.not_checked.append(NotChecked("the clients of removed APIs", "servers count them only from 1.19"))
    result.not_checked += live.not_checked()
