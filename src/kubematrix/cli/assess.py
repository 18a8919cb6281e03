"""kubematrix assess: what an upgrade breaks, and what to do about it."""

from argparse import ArgumentParser, Namespace
from dataclasses import replace
from pathlib import Path

from kubematrix import upgrade
from kubematrix.assess.document import document
from kubematrix.assess.live import LiveCluster
from kubematrix.assess.rehearsed import from_rehearsal
from kubematrix.assess.results import Assessment, NotChecked
from kubematrix.assess.route import Route, plan
from kubematrix.assess.runner import Servers, assess, conclude
from kubematrix.assess.secrets import without_data
from kubematrix.backends.native import NativeBackend
from kubematrix.check.ignores import Ignores
from kubematrix.cli.arguments import add_forms, add_judging, add_options, read_options, require_namespace
from kubematrix.cli.destinations import Destinations, views_of
from kubematrix.cli.output import tell
from kubematrix.manifests import Reading
from kubematrix.manifests.records import is_helm_record
from kubematrix.manifests.sources import is_settings
from kubematrix.model.errors import InputError, KubematrixError
from kubematrix.model.versions import Version, parse_testable
from kubematrix.options.flags import options_of
from kubematrix.options.settings import backend_for, check_setup, pool_for
from kubematrix.options.values import Options
from kubematrix.rendering import read_rendered


def configure(parser: ArgumentParser) -> None:
    parser.epilog = "It exits 1 if the upgrade is blocked, 2 for bad input or if it could not finish, and otherwise 0."
    add = parser.add_argument
    add("start", metavar="FROM", help="a version, or existing[:CONTEXT] for your cluster, which is only read")
    add("end", metavar="TO", help="a later minor or release")
    add("paths", metavar="PATH", nargs="*", help="manifests, dumps, charts and kustomizations, or - for standard input")
    add_judging(parser)
    add("--rehearse", action="store_true", help="also take the manifests through an upgrade of a real cluster")
    add("--image-archive", action="append", default=[], type=Path, metavar="FILE", help="images for the rehearsal")
    add_forms(parser)
    add_options(parser, options_of("assess"))


def run(options: Namespace) -> int:
    given, end = read_options(options), parse_testable(options.end)
    word, _, context = options.start.partition(":")
    is_live = word.lower() == "existing"
    start = None if is_live else parse_testable(options.start)
    require_namespace(options.namespace)
    if given.backend == "existing":
        raise InputError("--k8s-backend chooses the throwaway servers. To read your cluster, give existing as FROM.")
    if not options.paths and (options.rehearse or not is_live):
        hint = "to rehearse" if options.rehearse else "to assess, or give existing as FROM to read your cluster"
        raise InputError(f"name the manifests {hint}.")
    with Destinations(options, given.report, "assess", options.paths) as destinations:
        ignores, reading = Ignores(options.ignore), _read(options.paths)
        live, start = (None, start) if start else _connect(context or None)
        backend = backend_for(given, with_nodes=False)
        route = plan(start, end, backend.resolve, given.setup.gates, is_live=is_live)
        check_setup(backend, given.setup, [stop.server for stop in (route.start, *route.stops) if stop.server])
        destinations.begin()
        with pool_for(given, destinations.logs) as pool:
            servers = Servers(pool, backend, given.setup, options.namespace or "default")
            result = assess(route, reading, options.values, live, servers)
            if options.rehearse:
                _rehearse(result, route, reading, options.image_archive, given, servers)
        told = {*(one.file for one in reading.settings), *(one.file for one in reading.unread)}
        result.notes += [f"skipped {remark}" for remark in reading.skipped if remark.file not in told]
        conclude(result, ignores)
        for error in result.errors:
            tell(f"kubematrix: {error}")
        destinations.write(views_of(result, document(result)))
    return result.status(options.fail_on)


def _read(paths: list[str]) -> Reading:
    reading = read_rendered(paths)
    if paths and not (reading.manifests or reading.charts or reading.settings):
        causes = "".join(f"\n  {problem}" for problem in reading.problems)
        raise InputError(f"there is no Kubernetes object in {', '.join(paths)}. Name your manifests.{causes}")
    return reading


def _connect(context: str | None) -> tuple[LiveCluster, Version]:
    from kubematrix.backends.existing.connection import ContextApi
    from kubematrix.backends.existing.kubeconfig import read_context, users_files

    api = ContextApi(read_context(users_files(), context))
    version = parse_testable(str(api.version()))
    return LiveCluster(api, version), version


def _rehearse(
    result: Assessment, route: Route, reading: Reading, archives: list[Path], given: Options, servers: Servers
) -> None:
    releases = [stop.server for stop in (route.start, *route.stops) if stop.server]
    manifests = [without_data(one) for one in reading.manifests if not is_settings(one) and not is_helm_record(one)]
    if reading.charts:
        result.not_checked.append(NotChecked("a rehearsal of the charts", "pipe in the output of `helm template`"))
    if len(releases) <= len(route.stops):
        result.not_checked.append(NotChecked("the rehearsal", "it needs every release of the route"))
    elif manifests:
        wishes = upgrade.Options(manifests=manifests, stand_in_images=True, image_archives=archives, setup=given.setup)
        try:
            backend = backend_for(replace(given, backend="native"))
            assert isinstance(backend, NativeBackend)
            report = upgrade.rehearse(backend, releases, wishes, tell, servers.pool)
        except KubematrixError as error:
            return result.errors.append(f"the rehearsal did not start: {error}")
        result.findings += from_rehearsal(report)
        result.errors += filter(None, [report.error])
        result.notes += [*report.notes, *(f"Our placeholder ran in place of {one}." for one in report.stand_in_images)]
    return None
