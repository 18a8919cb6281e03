"""How a run sits within pytest and xdist. The clusters are stand-ins."""

import os
import re
import subprocess
import sys
import tomllib

import pytest

from tests.plugin.conftest import TESTS
from tests.support.product import ROOT

CELLS = {(f"own/row[{number}]", minor): "present" for number in range(2) for minor in ("1.33", "1.34")}


def test_the_controller_alone_resolves_starts_and_stops_and_nobody_opens_the_kubeconfig(project, tmp_path):
    run, events = project("-n2", f"--rootdir={tmp_path.parent}")
    assert (run.status, run.cells) == (0, CELLS), run
    assert events == [
        *(f"controller resolve 1.{minor}" for minor in (33, 34)),
        *(f"controller {event} 1.{minor}.1" for event in ("start", "stop") for minor in (33, 34)),
    ]
    assert (tmp_path / "kubeconfig").read_text() == "the user's"


def test_an_xdist_group_changes_no_cell(project):
    run, _ = project("-n1", "--dist=loadgroup")
    assert (run.status, run.cells) == (0, CELLS), run


@pytest.mark.parametrize("workers", ["-n0", "-n1"])
def test_a_failed_teardown_of_the_session_fails_the_run(project, tmp_path, workers):
    fixture = '@pytest.fixture(scope="session", autouse=True)\ndef late():\n    yield\n    raise OSError("too late")'
    (tmp_path / "test_own.py").write_text(f"{TESTS}\n{fixture}")
    run, _ = project(workers)
    assert run.status == 1, run
    assert "too late" in str(run.results)


def test_the_entry_point_is_named_as_its_module():
    # pytest then skips the installed plugin where a conftest.py has loaded it, and the other way round.
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    assert project["entry-points"]["pytest11"] == {"kubematrix.plugin": "kubematrix.plugin"}


DYING_WORKER = """
import signal

def pytest_xdist_newgateway():
    try:
        signal.raise_signal(signal.SIGINT)
    finally:
        raise EOFError("as execnet does when Ctrl-C has reached the worker too")
"""


def test_ctrl_c_while_the_workers_start_is_an_interruption(project, tmp_path):
    with (tmp_path / "conftest.py").open("a") as conftest:
        conftest.write(DYING_WORKER)
    run, _ = project("-n2")
    assert run.status == pytest.ExitCode.INTERRUPTED, run
    assert "INTERNALERROR" not in run.output


def test_an_xdist_that_lacks_what_we_use_is_named(project, tmp_path):
    with (tmp_path / "conftest.py").open("a") as conftest:
        conftest.write("import xdist.dsession\ndel xdist.dsession.DSession.worker_unscheduled\n")
    run, _ = project("-n1")
    assert (run.status, "lacks worker_unscheduled" in run.stderr, "-n 0" in run.stderr) == (4, True, True), run
    assert project("-n0")[0].cells == CELLS


BY_PRIVATE_MEANS = """
import unittest

@pytest.fixture(scope="session")
def version(session_cluster):
    return session_cluster.version

class TestCase(unittest.TestCase):
    @pytest.fixture(autouse=True)
    def _use(self, version, cluster):
        self.versions = {version, cluster.version}

    def test_method(self):
        self.assertEqual(len(self.versions), 1)
"""


@pytest.mark.real
def test_the_oldest_pytest_and_xdist_that_we_allow(project, tmp_path, tmp_path_factory):
    """Every other test runs with the newest."""
    wanted = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    oldest = dict(re.findall(r"(pytest[\w-]*)>=([\d.]+)", " ".join(wanted)))
    folder = tmp_path_factory.mktemp("oldest")
    pins = [f"{name}=={version}" for name, version in oldest.items()]
    subprocess.run([sys.executable, "-m", "pip", "install", "-q", "--no-deps", "--target", folder, *pins], check=True)
    (tmp_path / "test_own.py").write_text(TESTS + BY_PRIVATE_MEANS)
    cases = {("test_own.py::TestCase::test_method", minor): "present" for minor in ("1.33", "1.34")}
    for workers in ("-n0", "-n2"):
        run, _ = project(workers, PYTHONPATH=f"{folder}{os.pathsep}{os.environ.get('PYTHONPATH', '')}")
        assert (run.status, run.cells) == (0, CELLS | cases), run
        assert f"pytest-{oldest['pytest']}" in run.stdout and f"xdist-{oldest['pytest-xdist']}" in run.stdout
