"""How any command ends when something goes wrong. Mostly `report` stands for them all."""

import signal
import subprocess
import threading
import time
from pathlib import Path

import pytest

from kubematrix.backends.native import NativeBackend
from kubematrix.binaries import progress
from kubematrix.cli import main, report
from kubematrix.model.errors import InputError
from tests.report.samples import run_of, save
from tests.support.product import KUBEMATRIX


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


@pytest.mark.parametrize("command", ["check pod.yaml --k8s-version=1.34", "diff 1.34 1.34 --k8s-max-clusters=1"])
def test_an_interrupt_does_not_wait_for_a_download(tmp_path, monkeypatch, empty_cache, mirror, command):
    given_up = []

    def download(backend, spec):
        time.sleep(0.5)  # until the command waits for it
        signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
        given_up.append(progress.cancelled.wait(10))
        raise InterruptedError

    mirror.publish("1.34.1")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(NativeBackend, "prepare", download)
    Path("pod.yaml").write_text("apiVersion: v1\nkind: Pod")
    assert (main([*command.split(), "--k8s-backend=native"]), given_up) == (130, [True])
