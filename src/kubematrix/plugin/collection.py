"""Turns each test that wants a cluster into one job for each version."""

import re
from collections.abc import Generator, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from pathlib import Path

import pytest

from kubematrix.backends.base import Backend
from kubematrix.catalogue import selection
from kubematrix.catalogue.bundled import declarations_of
from kubematrix.catalogue.marker import Declaration, declaration
from kubematrix.files import bundled
from kubematrix.model.errors import InputError, KubematrixError
from kubematrix.model.versions import Version
from kubematrix.options.settings import Settings
from kubematrix.plugin import private
from kubematrix.plugin.fixtures import WIDE
from kubematrix.plugin.jobs import Job, make_job, share_clusters, spare_namespaces
from kubematrix.plugin.row_names import Arguments, without_version

JOB = pytest.StashKey[Job]()
_FIXTURE = "kubematrix_case"


class Collection:
    def __init__(self, settings: Settings, backend: Backend, lacks: dict[str, str] | None = None) -> None:
        """`lacks` is the back end's, where another process has asked it already."""
        self._settings, self._disposable = settings, backend.disposable
        lacks = backend.lacks() if lacks is None else lacks
        self._lacks = {column.version: backend.lacks_on(column.on_nodes) | lacks for column in settings.columns}
        self._columns = {column.version: column for column in settings.columns}
        self._unselected: set[str] = set()
        self._bundled: dict[object, dict[str, Declaration]] = {}
        self._arguments: Arguments | None = None
        suites = bundled("suites").resolve()
        self._holds_bundled = cache(lambda folder: folder.resolve().is_relative_to(suites))

    @pytest.hookimpl(wrapper=True)
    def pytest_collection(self, session: pytest.Session) -> Generator[None, object, object]:
        self._arguments = Arguments(session.config)
        given, session.config.args = session.config.args, self._arguments.widened
        try:
            return (yield)
        finally:
            session.config.args = given

    @pytest.hookimpl(wrapper=True)
    def pytest_make_collect_report(self) -> Generator[None, pytest.CollectReport, pytest.CollectReport]:
        report = yield
        report.result = [one for node in report.result for one in _with_versions(node)]
        return report

    def pytest_ignore_collect(self, collection_path: Path) -> bool | None:
        """Spares every worker the import of the bundled files that can hold nothing selected."""
        globs, tags = self._settings.globs, self._settings.tags
        if bool(globs) == bool(tags) or not (collection_path.match("test_*.py") and self._is_bundled(collection_path)):
            return None
        source = collection_path.read_text(encoding="utf-8")
        if tags:
            return None if selection.may_declare(source, tags) else True
        ids = [] if "parametrize" in source else re.findall(r'mark\.behaviour\(\s*"([^"]+)"', source)
        if ids and not any(selection.matches(id, glob) for id in ids for glob in globs):
            self._unselected.update(ids)
            return True
        return None

    @pytest.hookimpl(trylast=True)  # so that the version ends the test's id
    def pytest_generate_tests(self, metafunc: pytest.Metafunc) -> None:
        if _wants_a_cluster(metafunc.definition):
            if _FIXTURE not in metafunc.fixturenames:
                metafunc.fixturenames.insert(0, _FIXTURE)
            metafunc.parametrize(_FIXTURE, list(self._columns), indirect=True)

    @pytest.hookimpl(wrapper=True, tryfirst=True)  # around -k, -m and --lf
    def pytest_collection_modifyitems(
        self, session: pytest.Session, config: pytest.Config, items: list[pytest.Item]
    ) -> Generator[None]:
        with _as_usage_error(items):
            if self._arguments:
                self._arguments.narrow(items, _version_of, check=not session.testsfailed)
            if unwanted := tuple(config.getoption("deselect") or ()):
                rows = ((item, without_version(item.nodeid, _version_of(item))) for item in items)
                _keep(config, items, [item for item, row in rows if not row.startswith(unwanted)])
            declared = {item: one for item in items if (one := self._attach_job(item))}
            for position, item in enumerate(declared):
                item.stash[JOB].position = position
            self._check_ids(items)
            # After a collection error, an id may be unknown only because its file is broken.
            if (self._settings.globs or self._settings.tags or self._settings.changed) and not session.testsfailed:
                self._select(config, items, declared)
        yield
        if self._settings.shard and not session.testsfailed:  # last, so that it is cut from what -k has left
            with _as_usage_error(items):
                _take_shard(
                    config, items, {item: declared[item] for item in items if item in declared}, *self._settings.shard
                )
        jobs = [item.stash[JOB] for item in items if JOB in item.stash]
        share_clusters(jobs)
        if self._disposable and not self._settings.keep:
            spare_namespaces(jobs)
        items.sort(key=_serial_order)

    def _attach_job(self, item: pytest.Item) -> Declaration | None:
        version = _version_of(item)
        if not (version and isinstance(item, pytest.Function)):
            return None
        declared = self._declaration(item, version)
        column, lacks = self._columns[version], self._lacks[version]
        item.stash[JOB] = make_job(item.nodeid, declared, column, self._settings.setup, lacks)
        item.stash[JOB].scoped = any(name in item.fixturenames for name in WIDE)
        item.extra_keyword_matches.add(declared.behaviour.id)
        return declared

    def _declaration(self, item: pytest.Function, version: str) -> Declaration:
        if self._is_bundled(item.path):
            if item.function not in self._bundled:
                self._bundled[item.function] = declarations_of(item.function)
            if declared := self._bundled[item.function].get(item.callspec.id.removesuffix(version).removesuffix("-")):
                return declared
        test = without_version(item.nodeid, version)
        declared = declaration(item.get_closest_marker("behaviour"), item.function, test, self._is_bundled(item.path))
        if fault := declared.behaviour.timeline.nonsense():  # 0.1.0 ran such tests, so they are not refused
            try:
                item.warn(pytest.PytestCollectionWarning(f"{test}: the timeline makes no sense: {fault}."))
            except pytest.PytestCollectionWarning as warning:  # with -W error
                raise InputError(str(warning)) from None
        return declared

    def _is_bundled(self, path: Path) -> bool:
        return bool(self._holds_bundled(path.parent))

    def _check_ids(self, items: list[pytest.Item]) -> None:
        seen: dict[tuple[str, str], str] = {}
        for job in (item.stash[JOB] for item in items if JOB in item.stash):
            other = seen.setdefault((job.behaviour.id, job.column.version), job.nodeid)
            if other != job.nodeid:
                raise InputError(f"{other} and {job.nodeid} both claim the id {job.behaviour.id}. Rename one.")

    def _select(
        self, config: pytest.Config, items: list[pytest.Item], declared: dict[pytest.Item, Declaration]
    ) -> None:
        tags_by_id = dict.fromkeys(self._unselected, ()) | {d.behaviour.id: d.behaviour.tags for d in declared.values()}
        chosen = selection.select(tags_by_id, self._settings.globs, self._settings.tags)
        if span := self._settings.changed:
            candidates = (one for one in declared.values() if one.behaviour.id in chosen)
            chosen = selection.changing(candidates, span, self._settings.setup.gates)
        _keep(config, items, [item for item, one in declared.items() if one.behaviour.id in chosen])


def _version_of(item: pytest.Item) -> str | None:
    version: str | None = getattr(getattr(item, "callspec", None), "params", {}).get(_FIXTURE)
    return version


def _with_versions(node: pytest.Item | pytest.Collector) -> Sequence[pytest.Item | pytest.Collector]:
    if isinstance(node, pytest.Function) and private.is_unittests(node) and _wants_a_cluster(node):
        return private.on_each_version(node)
    return [node]


def _wants_a_cluster(test: pytest.Function) -> bool:
    return bool(test.get_closest_marker("behaviour")) or any(name in test.fixturenames for name in (_FIXTURE, *WIDE))


def _take_shard(
    config: pytest.Config, items: list[pytest.Item], declared: dict[pytest.Item, Declaration], index: int, count: int
) -> None:
    """The tests that use no cluster go to the first."""
    chosen, fingerprint = selection.shard_of(declared.values(), index, count), selection.fingerprint(declared.values())
    for item in declared:
        item.stash[JOB].fingerprint = fingerprint
    _keep(config, items, [i for i in items if (declared[i].behaviour.id in chosen if i in declared else index == 1)])


def _keep(config: pytest.Config, items: list[pytest.Item], kept: list[pytest.Item]) -> None:
    config.hook.pytest_deselected(items=list(set(items) - set(kept)))
    items[:] = kept


@contextmanager
def _as_usage_error(items: list[pytest.Item]) -> Iterator[None]:
    try:
        yield
    except KubematrixError as error:
        items.clear()  # or a worker would still offer them, and their clusters would start
        raise pytest.UsageError(str(error)) from None


def _serial_order(item: pytest.Item) -> tuple[Version, str, bool, bool]:
    """Tests without a cluster first, then cluster by cluster. Those that share fixtures keep their own order."""
    job = item.stash.get(JOB, None)
    if job is None:
        return Version(0, 0), "", False, False
    return Version.parse(job.column.version), job.spec.key if job.spec else "", job.scoped, job.scoped or not job.alone
