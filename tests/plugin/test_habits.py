"""How people name, watch and overlap their runs. The clusters are stand-ins."""

import os
import shlex

import pytest

from kubematrix import files
from kubematrix.binaries import tools
from kubematrix.model.behaviours import Behaviour
from kubematrix.model.errors import InputError
from kubematrix.options.values import Options
from kubematrix.report.folder import ReportFolder
from kubematrix.report.order import merged_order
from tests.support import product

CASES = """
import pytest, unittest

@pytest.mark.parametrize("size", ["small", "very large", 2, 10])
def test_size(cluster, size): pass

@pytest.mark.parametrize("size", [1, 2])
def test_plain(size): pass

@pytest.mark.usefixtures("cluster")
class TestCase(unittest.TestCase):
    def test_one(self): pass
    def test_other(self): pass
"""


def test_a_rows_name_selects_it_on_each_version_and_cases_keep_their_order(project, tmp_path):
    (tmp_path / "test_own.py").write_text(CASES)
    rows = [f"test_own.py::{name}" for name in ("TestCase::test_one", *map("test_size[{}]".format, ("small", 2, 10)))]
    more = ["test_own.py::test_plain[1]", "test_own.py::test_size[very large]"]
    run, _ = project("-n0", *rows, *more, f"--deselect={more[1]}")
    assert (run.status, set(run.cells)) == (0, {(row, minor) for row in rows for minor in ("1.33", "1.34")}), run
    assert "9 passed" in run.stdout
    assert [row["id"] for row in run.results["behaviours"]] == rows
    assert [line.split()[0] for line in run.stdout.splitlines() if line.startswith("test_own.py::")] == rows

    run, _ = project("-n0", "test_own.py::test_size[tiny]")
    assert run.status == 4, run
    assert "not found: test_own.py::test_size[tiny]. The choices are: test_size[small], " in run.stderr


def test_parameters_may_hold_spaces_and_commas():
    chosen = Options.parse({"behaviour": ["a.py::b[very large, [x] y],c/* d"]}).behaviour
    assert chosen == ("a.py::b[very large, [x] y]", "c/*", "d")


def test_merging_keeps_the_order_of_cases_where_a_run_has_them_all():
    runs = [["b[2]", "b[10]", "a[y]"], ["b[10]", "a[x]"]]
    assert merged_order([Behaviour(id=id) for id in ids] for ids in runs) == ["a[x]", "a[y]", "b[2]", "b[10]"]


WATCHED = """
import signal, time, pytest

@pytest.fixture
def slow(request):
    time.sleep(request.param)

@pytest.mark.parametrize("slow", [600, 0], indirect=True)
def test_slow_fixture(cluster, slow): pass

def test_print(cluster):
    print("printed on", cluster.version, "with a deadline:", signal.getitimer(signal.ITIMER_REAL)[0] > 0)
"""


def test_output_shows_with_no_n_and_an_overdue_fixture_spoils_no_other_test(project, tmp_path):
    (tmp_path / "test_own.py").write_text(WATCHED)
    run, _ = project("-s", "-k1.34", "--k8s-timeout=2")
    assert "printed on 1.34.1 with a deadline: True" in run.stdout
    assert list(run.cells.values()) == ["error", "present", "present"], run


def test_trace_has_a_prompt_and_no_deadline(project, tmp_path):
    (tmp_path / "test_own.py").write_text(WATCHED)
    run, _ = project("--trace", "-kprint", "-rP", stdin="p 6 * 7\ncontinue\ncontinue\n")
    assert (run.status, "(Pdb) 42" in run.stdout, "with a deadline: False" in run.stdout) == (0, True, True), run


def test_a_second_run_into_a_folder_is_refused_and_touches_nothing(project, tmp_path):
    with ReportFolder(tmp_path / "reports").reserve():
        (tmp_path / "reports/results.json").write_text("the first run's")
        run, events = project("-n0")
    assert (run.status, events) == (4, []), run
    assert "another run is writing its report" in run.stderr and "--k8s-report" in run.stderr
    assert [path.read_text() for path in (tmp_path / "reports").iterdir()] == ["the first run's"]
    ReportFolder(tmp_path / "reports").reserve().close()


@pytest.mark.real
def test_a_read_only_cache_is_one_line(tmp_path):
    cache = tmp_path / "cache"
    for name in ("locks", "clusters", "programs", "listings"):  # as in a warm one
        (cache / name).mkdir(parents=True, mode=0o500)
    (tmp_path / "conftest.py").write_text((product.ROOT / "tests/support/fake_native.py").read_text())
    command = [*product.PYTEST, "--k8s-version=1.34", "--k8s-backend=native"]
    if files.is_root():  # whom no mode stops
        mount = "mount --bind {0} {0} && mount -o remount,bind,ro {0}".format(shlex.quote(str(cache)))
        command = [tools.busybox(), "unshare", "-m", "sh", "-c", f"{mount} && exec {shlex.join(command)}"]
    env = {"KUBEMATRIX_CACHE": str(cache), "FAKE_NATIVE_EVENTS": str(tmp_path / "events")}
    run = product.run(command, tmp_path, env)
    (line,) = run.output.strip().splitlines()
    assert (run.status, str(cache) in line, "read-only. Set KUBEMATRIX_CACHE" in line) == (4, True, True), run


def test_a_cache_with_a_separator_in_its_path_is_reached_by_a_link_that_must_lead_there(tmp_path, monkeypatch):
    monkeypatch.setenv("KUBEMATRIX_CACHE", str(tmp_path / "a:b"))
    link = files.cache_folder()
    try:
        assert os.pathsep not in str(link) and files.cache_folder("locks").resolve() == tmp_path / "a:b/locks"
        link.unlink()
        link.symlink_to(tmp_path)
        with pytest.raises(InputError, match="it leads elsewhere"):
            files.cache_folder()
    finally:
        link.unlink()
