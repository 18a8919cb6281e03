"""The days on which upstream ends each minor's maintenance."""

import datetime
import tomllib
from collections.abc import Iterable

import yaml

from kubematrix.binaries import download
from kubematrix.binaries.official import github
from kubematrix.files import data_file
from kubematrix.model.errors import InputError, Unavailable
from kubematrix.model.versions import Version

_HEADING = "# The day on which upstream ends each minor's maintenance. scripts/ci/refresh-end-of-life writes this.\n"
Dates = dict[Version, datetime.date]


def bundled() -> Dates:
    rows = tomllib.loads(data_file("end-of-life.toml").read_text(encoding="utf-8"))
    return {Version.parse(minor): end for minor, end in rows.items()}


def scheduled(today: datetime.date) -> Dates:
    """From the data behind kubernetes.io/releases, which can name a minor before it is out."""
    url = f"{github()}/kubernetes/website/raw/main/data/releases/schedule.yaml"
    text, day = download.fetch_text(url), datetime.date.fromisoformat
    try:
        entries = yaml.load(text, yaml.BaseLoader)["schedules"]  # all as text, so that 1.40 is not 1.4
        out = [entry for entry in entries if day(entry["releaseDate"]) <= today]
        dates = {Version.parse(entry["release"]).line: day(entry["endOfLifeDate"]) for entry in out}
    except (yaml.YAMLError, KeyError, TypeError, ValueError, InputError):
        dates = {}
    if not dates:
        raise Unavailable(f"{url} is not a schedule of releases. Check the mirror's address.")
    return dates


def known(minors: Iterable[Version], today: datetime.date) -> Dates:
    """Our own list and, if a minor has come out since and upstream can be reached, its schedule."""
    dates = bundled()
    try:
        return dates | scheduled(today) if undated(minors, dates) else dates
    except Unavailable:
        return dates


def undated(minors: Iterable[Version], dates: Dates) -> list[Version]:
    """Those that are newer than the list. One that is older than the list ended before it began."""
    return sorted({minor for minor in minors if minor > min(dates) and minor not in dates})


def as_toml(dates: Dates) -> str:
    return _HEADING + "".join(f'"{minor}" = {end}\n' for minor, end in sorted(dates.items()))
