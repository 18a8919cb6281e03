"""Turns each test that wants a cluster into one job for each version."""

import re
from collections.abc import Generator
from fnmatch import fnmatchcase
from pathlib import Path

import pytest

from kubematrix.backends.base import Backend
from kubematrix.files import bundled
from kubematrix.model.errors import InputError, KubematrixError, unknown_choice
from kubematrix.model.versions import Version
from kubematrix.plugin.jobs import Job, make_job, share_clusters, spare_namespaces
from kubematrix.plugin.marker import Declaration, declaration
from kubematrix.plugin.settings import Settings

JOB = pytest.StashKey[Job]()
_FIXTURE = "kubematrix_case"


class Collection:
    def __init__(self, settings: Settings, backend: Backend, lacks: dict[str, str] | None = None) -> None:
        """`lacks` is the back end's, where another process has asked it already."""
        self._settings = settings
        lacks = backend.lacks() if lacks is None else lacks
        self._lacks = {column.version: backend.lacks_on(column.on_nodes) | lacks for column in settings.columns}
        self._columns = {column.version: column for column in settings.columns}
        self._unselected: set[str] = set()
        self._suites = bundled("suites").resolve()

    def pytest_ignore_collect(self, collection_path: Path) -> bool | None:
        """Spares every worker the import of the bundled files that --k8s-behaviour doesn't select."""
        globs = self._settings.globs
        if globs and collection_path.match("test_*.py") and collection_path.resolve().is_relative_to(self._suites):
            ids = re.findall(r'mark\.behaviour\(\s*"([^"]+)"', collection_path.read_text(encoding="utf-8"))
            if ids and not any(_matches(id, glob) for id in ids for glob in globs):
                self._unselected.update(ids)
                return True
        return None

    @pytest.hookimpl(trylast=True)  # so that the version ends the test's id
    def pytest_generate_tests(self, metafunc: pytest.Metafunc) -> None:
        if metafunc.definition.get_closest_marker("behaviour") and _FIXTURE not in metafunc.fixturenames:
            metafunc.fixturenames.insert(0, _FIXTURE)
        if _FIXTURE in metafunc.fixturenames:
            metafunc.parametrize(_FIXTURE, list(self._columns), indirect=True)

    @pytest.hookimpl(wrapper=True, tryfirst=True)  # around -k, -m and --lf
    def pytest_collection_modifyitems(
        self, session: pytest.Session, config: pytest.Config, items: list[pytest.Item]
    ) -> Generator[None]:
        try:
            for item in items:
                self._attach_job(item)
            self._check_ids(items)
            # After a collection error, an id may be unknown only because its file is broken.
            if self._settings.globs and not session.testsfailed:
                self._select(config, items)
        except KubematrixError as error:
            raise pytest.UsageError(str(error)) from None
        yield
        jobs = [item.stash[JOB] for item in items if JOB in item.stash]
        share_clusters(jobs)
        if self._settings.backend != "existing" and not self._settings.keep:
            spare_namespaces(jobs)
        items.sort(key=_serial_order)

    def _attach_job(self, item: pytest.Item) -> None:
        version = getattr(getattr(item, "callspec", None), "params", {}).get(_FIXTURE)
        if version and isinstance(item, pytest.Function):
            test = item.nodeid.removesuffix(f"[{version}]").replace(f"-{version}]", "]")
            is_bundled = item.path.resolve().is_relative_to(self._suites)
            declared: Declaration = declaration(item.get_closest_marker("behaviour"), item.function, test, is_bundled)
            column, lacks = self._columns[version], self._lacks[version]
            item.stash[JOB] = make_job(item.nodeid, declared, column, self._settings.setup, lacks)
            item.extra_keyword_matches.add(declared.behaviour.id)

    def _check_ids(self, items: list[pytest.Item]) -> None:
        seen: dict[tuple[str, str], str] = {}
        for job in (item.stash[JOB] for item in items if JOB in item.stash):
            other = seen.setdefault((job.behaviour.id, job.column.version), job.nodeid)
            if other != job.nodeid:
                raise InputError(f"{other} and {job.nodeid} both claim the id {job.behaviour.id}. Rename one.")

    def _select(self, config: pytest.Config, items: list[pytest.Item]) -> None:
        ids = {item.stash[JOB].behaviour.id for item in items if JOB in item.stash}
        chosen: set[str] = set()
        for glob in self._settings.globs:
            matches = {id for id in ids if _matches(id, glob)}
            if not matches:
                raise unknown_choice("behaviour", glob, ids | self._unselected)
            chosen |= matches
        kept = [item for item in items if JOB in item.stash and item.stash[JOB].behaviour.id in chosen]
        config.hook.pytest_deselected(items=list(set(items) - set(kept)))
        items[:] = kept


def _matches(id: str, glob: str) -> bool:
    return glob in (id, id.partition("[")[0]) or fnmatchcase(id.lower(), glob.lower())


def _serial_order(item: pytest.Item) -> tuple[Version, str, bool]:
    """Tests without a cluster first, then cluster by cluster."""
    job = item.stash.get(JOB, None)
    if job is None:
        return Version(0, 0), "", False
    return Version.parse(job.column.version), job.spec.key if job.spec else "", not job.alone
