"""Functions of release 0.1.0 whose successors take other arguments. `moved` puts them under their old names."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from kubematrix.backends.base import Backend
from kubematrix.backends.pool import Pool
from kubematrix.bisect import document as bisect
from kubematrix.bisect.results import Bisected
from kubematrix.bisect.search import Bisection
from kubematrix.check import document as check
from kubematrix.check.results import Checked
from kubematrix.diff import document as diff
from kubematrix.diff.model import Diff
from kubematrix.options import settings
from kubematrix.options.flags import BACKEND_OPTIONS
from kubematrix.options.values import Options
from kubematrix.output import writer
from kubematrix.upgrade import document as upgrade
from kubematrix.upgrade.findings import Report

_OF_A_BACKEND = ("node_version", *(option.key for option in BACKEND_OPTIONS))
_check, _diff = check.document, diff.document


def resolve(values: Mapping[str, Any]) -> tuple[settings.Settings, Backend]:
    return settings.resolve(Options.parse(values))


def choose_backend(values: Mapping[str, Any]) -> Backend:
    return settings.backend_for(Options.parse({key: value for key, value in values.items() if key in _OF_A_BACKEND}))


def tidy_up() -> None:
    with Pool():
        pass


def check_text(checked: Checked, *, colour: bool = False) -> str:
    return writer.render(_check(checked), "text", colour=colour)


def check_markdown(checked: Checked) -> str:
    return writer.render(_check(checked), "markdown")


def check_html(checked: Checked) -> str:
    return writer.render(_check(checked), "html")


def diff_text(diff: Diff, *, colour: bool = False) -> str:
    return writer.render(_diff(diff), "text", colour=colour)


def as_markdown(diff: Diff) -> str:
    return writer.render(_diff(diff), "markdown")


def as_html(diff: Diff) -> str:
    return writer.render(_diff(diff), "html")


def as_json(diff: Diff) -> str:
    return writer.to_json(diff)


def bisect_text(behaviour: str, found: Bisection, folder: Path) -> str:
    return writer.render(bisect.document(behaviour, found, folder), "text").rstrip()


def bisect_json(behaviour: str, found: Bisection) -> str:
    return writer.to_json(Bisected.of(behaviour, found)).rstrip()


def as_text(report: Report) -> str:
    return writer.render(upgrade.document(report), "text").rstrip()
