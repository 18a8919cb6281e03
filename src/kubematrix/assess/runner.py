"""Gathers an assessment: the input, the servers' answers along the route, and what the timelines add."""

from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

from kubematrix.assess import answers, budgets, runtimes, topics, usage, versions, webhooks
from kubematrix.assess.inventory import Inventory
from kubematrix.assess.live import LiveCluster
from kubematrix.assess.results import Assessment, Finding, Ignored, NotChecked
from kubematrix.assess.route import Route, Stop
from kubematrix.assess.secrets import without_data
from kubematrix.assess.timelines import from_timelines
from kubematrix.assess.topics import Candidate
from kubematrix.backends.base import Backend
from kubematrix.backends.pool import Pool
from kubematrix.catalogue.breaking import bundled_breaking
from kubematrix.check.entries import Judged
from kubematrix.check.ignores import Ignores
from kubematrix.check.runner import judge_on, spec_for
from kubematrix.manifests import Manifest, Reading
from kubematrix.manifests.sources import is_settings
from kubematrix.model.spec import Setup
from kubematrix.rendering.helm import CHART, Charts

_WITHOUT_A_CLUSTER = "No cluster was read, so its clients, nodes, flags and stored objects are out of scope."
_WITHOUT_STATIC_PODS = "No pod of the API server is in sight, as on a managed cluster, so its flags are out of scope."
_WITHOUT_PODS_AND_SERVICES = {"Pod", "Service", "Namespace"}


@dataclass(frozen=True)
class Servers:
    pool: Pool
    backend: Backend
    setup: Setup
    namespace: str

    def judge(self, stops: list[Stop], gather: Callable[[], list[Manifest]], charts: Charts) -> list[Judged]:
        """The servers start while `gather` runs."""
        specs = [spec_for(str(stop.server), self.setup) for stop in stops if stop.server]
        manifests: Future[list[Manifest]] = Future()
        try:
            outcomes = judge_on(self.pool, self.backend, specs, manifests, self.namespace, charts)
            manifests.set_result(gather())
        finally:
            manifests.cancel()
        return list(outcomes)


def assess(
    route: Route, reading: Reading, values: list[Path], live: LiveCluster | None, servers: Servers
) -> Assessment:
    inventory = Inventory(servers.namespace)
    result = Assessment(route=[str(stop.version) for stop in (route.start, *route.stops)], not_checked=route.gaps())
    earlier_metrics = live.metrics() if live else ""

    def gather() -> list[Manifest]:
        inventory.add_all(chain(live.objects() if live else (), reading.manifests, reading.settings))
        return inventory.written

    charts = Charts(reading.charts, values, without_data)
    needs_servers = live or charts.paths or not all(map(is_settings, reading.manifests))
    along = servers.judge(route.stops if needs_servers else [], gather, charts)
    before = _at_the_start(route, along, inventory, charts, servers)
    if along:
        given = set(inventory.written)
        inventory.add_all(one for one in along[-1].findings if one not in given and one.origin)
    elif charts.paths:
        result.not_checked.append(NotChecked("the charts", "no release of the route has a server to render them for"))
    said = [*answers.from_answers(route, before, along, bundled_breaking())]
    candidates = [*(one for one in said if isinstance(one, Candidate)), *from_timelines(route, inventory.affected)]
    sees_all = live is not None and live.unlisted_kinds.isdisjoint(_WITHOUT_PODS_AND_SERVICES)
    result.findings = [
        *topics.distinct(candidates),
        *versions.skew(inventory, route),
        *runtimes.unusable(inventory, route),
        *versions.stored_versions(inventory),
        *budgets.blocked_drains(inventory),
        *webhooks.deadlocks(inventory, sees_all=sees_all),
    ]
    if live:
        _add_usage(result, live, earlier_metrics, route)
    result.objects = inventory.count
    result.not_checked += (one for one in said if isinstance(one, NotChecked))
    result.not_checked += (NotChecked(remark.file, remark.message) for remark in reading.unread)
    result.not_checked += _empty_charts(charts, along)
    result.errors += [*map(str, (*reading.problems, *inventory.problems)), *(one for j in along for one in j.errors)]
    result.errors += before.errors if before and not before.findings else ()
    result.notes += [*[_WITHOUT_A_CLUSTER] * (not live), *dict.fromkeys(note for one in along for note in one.notes)]
    result.notes += [_WITHOUT_STATIC_PODS] * (live is not None and not inventory.has_seen_the_apiserver)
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
    return next(iter(servers.judge([route.start], lambda: asked, charts)), None)


def _empty_charts(charts: Charts, along: list[Judged]) -> list[NotChecked]:
    if not along or any(judged.errors for judged in along):
        return []
    origins = {manifest.origin for judged in along for manifest in judged.findings}
    empty = (origin for path in charts.paths if (origin := f"{CHART}{path}") not in origins)
    return [NotChecked(origin, "it renders no object. Give it your values, with --values") for origin in empty]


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
