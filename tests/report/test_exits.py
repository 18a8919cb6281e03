"""How any command ends when something goes wrong. `report` stands for them all."""

import signal
import subprocess
from pathlib import Path

import pytest

from kubematrix.cli import main, report
from kubematrix.model.errors import InputError
from tests.product import KUBEMATRIX
from tests.report.samples import run_of, save


@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGHUP"])
def test_a_second_signal_does_not_cut_the_clean_up_short(monkeypatch, name):
    number, cleaned = signal.Signals[name], []

    def run(options):
        try:
            signal.raise_signal(number)
        finally:
            signal.raise_signal(number)
            cleaned.append(True)

    def unhandled(*_):
        pytest.fail("the command left the signal to its caller")

    monkeypatch.setattr(report, "run", run)
    before = signal.signal(number, unhandled)
    try:
        assert (main(["report", "--out=out"]), cleaned, signal.getsignal(number)) == (130, [True], unhandled)
    finally:
        signal.signal(number, before)


@pytest.mark.parametrize("kind", [InputError, RuntimeError])
def test_an_error_is_never_an_answer_and_cant_steer_the_terminal(monkeypatch, capsys, kind):
    def run(options):
        raise kind("a\x1b[2Jb\u202e")

    monkeypatch.setattr(report, "run", run)
    assert main(["report", "--out=out"]) == 2
    assert capsys.readouterr().err.endswith(": a?[2Jb?\n")


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="it needs /dev/full")
def test_a_full_disk_is_one_message(tmp_path):
    save(run_of({"1.34.3": {"a/x": "present"}}), tmp_path / "job")
    with Path("/dev/full").open("w") as full:
        command = [*KUBEMATRIX, "report", "job", "--out=out"]
        done = subprocess.run(command, cwd=tmp_path, stdout=full, stderr=subprocess.PIPE, text=True, timeout=120)
    assert (done.returncode, done.stderr) == (2, "kubematrix: [Errno 28] No space left on device\n")
