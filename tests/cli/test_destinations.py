"""What becomes of the directory of --out when a run is not alone, or can't finish."""

import errno
import signal
from argparse import Namespace
from unittest.mock import Mock

import pytest

from kubematrix.binaries.releases import Releases
from kubematrix.cli import main
from kubematrix.cli.destinations import Destinations
from kubematrix.model.errors import InputError, Unavailable
from kubematrix.output import folder
from kubematrix.signals import Interruption

VIEWS = dict.fromkeys(("text", "json", "markdown", "html"), lambda: "the answer")


@pytest.mark.parametrize(
    "words",
    ["check . --k8s-version=1.34", "diff 1.33 1.34", "assess 1.33 1.34 .", "upgrade 1.33 1.34"],
)
def test_a_second_run_into_one_directory_is_refused_and_touches_nothing(tmp_path, empty_cache, capsys, words):
    command, out = words.split()[0], tmp_path / "out"
    with Destinations(Namespace(), out, command) as first:
        first.write(VIEWS)
        assert main([*words.split(), f"--out={out}"]) == 2
        assert f"another {command} is writing its result to {out}" in capsys.readouterr().err
    assert sorted(path.name for path in out.iterdir()) == [f"{command}.{end}" for end in ("html", "json", "md")]


def test_another_command_may_write_beside_it_and_a_killed_run_holds_no_lock(tmp_path):
    (tmp_path / ".diff.lock").touch()
    with Destinations(Namespace(), tmp_path, "check"), Destinations(Namespace(), tmp_path, "diff") as second:
        second.write(VIEWS)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["diff.html", "diff.json", "diff.md"]


def test_a_file_that_cannot_be_written_brings_the_earlier_result_back(tmp_path):
    (tmp_path / "check.json").write_text("earlier")
    (tmp_path / "file").touch()
    with pytest.raises(InputError), Destinations(Namespace(html=tmp_path / "file/a.html"), tmp_path, "check"):
        pass
    assert sorted(path.name for path in tmp_path.iterdir()) == ["check.json", "file"]


def test_on_a_full_disk_the_answer_is_still_printed(tmp_path, monkeypatch, capsys):
    def write(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(folder, "write_atomically", write)
    with pytest.raises(InputError, match="No space left"), Destinations(Namespace(), tmp_path, "check") as out:
        out.write(VIEWS)
    assert capsys.readouterr().out == "the answer"


def test_an_earlier_rehearsal_does_not_outlast_an_outage(tmp_path, empty_cache, monkeypatch):
    monkeypatch.setattr(Releases, "resolve", Mock(side_effect=Unavailable("no source answers")))
    (earlier := tmp_path / "upgrade.json").write_text("quiet")
    assert main(["upgrade", "1.33", "1.34", f"--out={tmp_path}"]) == 2
    assert not earlier.exists()


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_waits_until_a_finished_answer_is_stored(tmp_path, number):
    def interrupted():
        signal.raise_signal(number)
        return "the answer"

    interruption = Interruption()
    interruption.install()
    try:
        with pytest.raises(KeyboardInterrupt), Destinations(Namespace(), tmp_path, "check") as out:
            out.write(VIEWS | {"markdown": interrupted})
    finally:
        interruption.restore()
    assert [path.read_text() for path in tmp_path.iterdir()] == ["the answer"] * 3
