"""How a run sits within pytest and xdist. The clusters are stand-ins."""

import shutil
import tomllib

import pytest

from tests.support.product import ROOT, run_pytest

TESTS = """
import pytest

@pytest.mark.xdist_group("group")
@pytest.mark.parametrize("number", range(2))
@pytest.mark.behaviour("own/row", needs=[])
def test_row(cluster, number): pass
"""
CELLS = {(f"own/row[{number}]", minor): "present" for number in range(2) for minor in ("1.33", "1.34")}


@pytest.fixture
def project(tmp_path, empty_cache):
    """Runs TESTS on two versions. Returns the run, and what each process did to the back end."""
    (tmp_path / "test_own.py").write_text(TESTS)
    shutil.copy(ROOT / "tests/support/fake_native.py", tmp_path / "conftest.py")
    (tmp_path / "kubeconfig").write_text("the user's")
    env = {"FAKE_NATIVE_EVENTS": str(tmp_path / "events"), "KUBECONFIG": str(tmp_path / "kubeconfig")}
    # So that the controller isn't taken for a worker of the run that runs this test.
    env["PYTEST_XDIST_WORKER"] = "controller"

    def run(*arguments):
        done = run_pytest("--k8s-version=1.33,1.34", *arguments, cwd=tmp_path, env=env, seconds=120)
        return done, sorted((tmp_path / "events").read_text().splitlines())

    return run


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
