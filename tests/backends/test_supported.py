"""Which minors count as supported, and what a run says of releases that are newer than its lists."""

import datetime
import sys

import pytest

from kubematrix import backends
from kubematrix.backends import end_of_life
from kubematrix.backends.kind import published
from kubematrix.backends.selection import NEWEST_KNOWN, extrapolation_notes, select, supported_with_notes
from kubematrix.files import data_file
from kubematrix.model.errors import Unavailable
from kubematrix.model.versions import Version
from tests.support.product import ROOT, run

SCHEDULE = "/kubernetes/website/raw/main/data/releases/schedule.yaml"
NEXT = max(end_of_life.bundled()).minor + 1
MINORS = [Version(1, minor) for minor in range(17, NEXT + 4)]
DAY = datetime.date(2090, 1, 1)


@pytest.fixture
def github(mirror, monkeypatch):
    monkeypatch.setenv("KUBEMATRIX_GITHUB_MIRROR", mirror.url)
    return mirror.files


def schedule(minors, out="2020-01-01", ends="2090-01-01"):
    entries = (f'- release: {minor}\n  releaseDate: {out}\n  endOfLifeDate: "{ends}"\n' for minor in minors)
    return f"schedules:\n{''.join(entries)}".encode()


def test_upstreams_schedule_keeps_a_minor_to_its_last_day(github):
    github[SCHEDULE] = schedule(MINORS[-4:])
    assert supported_with_notes(MINORS, DAY) == (MINORS[-4:], [])


def test_minors_without_dates_are_guessed_and_named(github):
    chosen, (note,) = supported_with_notes(MINORS, DAY)
    assert chosen == MINORS[-3:]
    assert f"no end-of-life date is known for 1.{NEXT}, " in note


def test_an_ended_minor_that_is_taken_for_want_of_a_newer_one_is_named():
    chosen, (note,) = supported_with_notes([], DAY)
    assert f"includes {chosen[0]}, {chosen[1]}, {chosen[2]}, which upstream no longer maintains" in note


def test_a_selection_carries_the_notes(mirror, empty_cache):
    for minor in MINORS:
        mirror.publish(f"{minor}.1")
    assert "no end-of-life date" in select(backends.named("native"), ["supported"]).notes[0]


def test_a_minor_that_is_only_planned_is_not_supported(github):
    github[SCHEDULE] = schedule(["1.40"]) + schedule(["1.41"], out="2090-01-02").removeprefix(b"schedules:\n")
    assert list(end_of_life.scheduled(DAY)) == [Version(1, 40)]


@pytest.mark.parametrize("text", [b"", b"<html>Sign in", b"a: [", b"schedules: [{}]", schedule(["x"]), b"\xff\0"])
def test_what_is_no_schedule_is_refused(github, text):
    github[SCHEDULE] = text
    with pytest.raises(Unavailable, match="is not a schedule of releases"):
        end_of_life.scheduled(DAY)


def test_refreshing_adds_dates_and_fails_while_a_minor_has_none(github, tmp_path):
    command, env = [ROOT / "scripts/ci/refresh-end-of-life", "list.toml"], {"KUBEMATRIX_VENV": sys.prefix}
    github[SCHEDULE] = schedule(["1.90"])
    assert run(command, tmp_path, env).stdout == "1.90 ends on 2090-01-01\n"
    assert (tmp_path / "list.toml").read_text() == data_file("end-of-life.toml").read_text() + '"1.90" = 2090-01-01\n'
    notes = f'<entry>/releases/tag/v0.91.0" kindest/node:v1.91.0@sha256:{"a" * 64} '
    github["/kubernetes-sigs/kind/releases.atom"] = notes.encode()
    done = run(command, tmp_path, env)
    assert (done.status, "schedule lacks 1.91." in done.stderr) == (1, True)


def test_the_nightly_plans_a_minor_that_came_out_after_the_lists(github, tmp_path):
    notes = f'<entry>/releases/tag/v0.91.0" kindest/node:v1.91.0@sha256:{"a" * 64} '
    github["/kubernetes-sigs/kind/releases.atom"] = notes.encode()
    github[SCHEDULE] = schedule(["1.88", "1.89", "1.90", "1.91"])
    done = run([ROOT / "scripts/ci/nightly-plan"], tmp_path, {"KUBEMATRIX_VENV": sys.prefix})
    assert (done.stdout.endswith("1.88,1.89,1.90,1.91\n"), done.stderr) == (True, "")


def test_every_listed_image_has_a_date():
    assert end_of_life.undated((release.line for release in published.bundled()), end_of_life.bundled()) == []


def test_only_a_minor_after_the_known_ones_is_extrapolated():
    newer = f"1.{NEWEST_KNOWN.minor + 1}.0-alpha.1"
    (note,) = extrapolation_notes([f"{NEWEST_KNOWN}.99", newer, newer])
    assert note.startswith(f"{newer} is newer than {NEWEST_KNOWN}")
