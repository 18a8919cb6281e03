"""Fixtures and set-ups that outlast a test. The clusters are stand-ins, which record their starts and stops."""

import pytest

SHARED = """
@pytest.fixture(scope="session")
def operator(session_cluster):
    record(f"operator-up {session_cluster.version}")
    os.environ["SAMPLE_VERSION"] = str(session_cluster.version)
    yield lambda: session_cluster.version  # a value that can't leave its process
    record(f"operator-down {session_cluster.version}")

@pytest.fixture(scope="module")
def samples(module_cluster, request):
    record(f"{request.module.__name__}-up {module_cluster.version}")
    yield module_cluster.version
    record(f"{request.module.__name__}-down {module_cluster.version}")

@pytest.fixture(scope="session")
def by_a_variable():
    return os.environ["SAMPLE_VERSION"]

@pytest.fixture(scope="session")
def asked_for_late(request):
    return request.getfixturevalue("operator")()

def agent(cluster):
    record(f"agent-up {cluster.version}")
    yield "running"
    record(f"agent-down {cluster.version}")
"""
HEAD = """
import os, pytest
from conftest import agent, record
from kubematrix.testing import NotRun
pytestmark = pytest.mark.behaviour(needs=[])
"""
FIRST = """
def test_one(asked_for_late, operator, by_a_variable, samples, cluster):
    assert by_a_variable == str(cluster.version)
    record(f"one {cluster.version}")
    assert operator() == samples == asked_for_late == cluster.version

@pytest.mark.behaviour(needs=["node"], alone=True)
def test_two(samples):
    record(f"two {samples}")
"""
SECOND = """
def test_three(operator, samples):
    record(f"three {samples}")

@pytest.mark.skip
def test_last_is_skipped(operator): pass
"""
OTHERS = """
@pytest.fixture(scope="module")
def build():
    record("build -")

@pytest.mark.parametrize("turn", range(4))
def test_once(cluster, build, turn):
    assert cluster.once("agent", agent) == "running"
    record(f"use {cluster.version}")

@pytest.mark.parametrize("turn", range(2))
def test_unmet(cluster, turn):
    cluster.once("unmet", lambda cluster: pytest.skip("no licence"))
"""


@pytest.fixture
def scoped(project, tmp_path):
    """Takes the files of tests. Returns the run, and its events in their order: who did what on which version."""

    def run(*arguments, **files):
        (tmp_path / "test_own.py").unlink()
        with (tmp_path / "conftest.py").open("a") as conftest:
            conftest.write(f"import pytest\n{SHARED}")
        for name, text in files.items():
            (tmp_path / f"{name}.py").write_text(HEAD + text)
        done, _ = project(*arguments)
        return done, [line.split() for line in (tmp_path / "events").read_text().splitlines()]

    return run


def on(version, events):
    return [what for _, what, where in events if where == version]


@pytest.mark.parametrize("workers", ["-n0", "-n2"])
def test_each_is_made_once_for_a_version_and_undone_before_its_cluster_stops(scoped, workers):
    run, events = scoped(workers, test_a=FIRST, test_b=SECOND, test_c=OTHERS)
    assert run.status == 0, run
    for version in ("1.33.1", "1.34.1"):
        story = on(version, events)
        once = [what for what in story if what in ("agent-up", "use", "agent-down", "stop")]
        assert once == ["agent-up", *["use"] * 4, "agent-down", "stop"]
        assert story[-2:] == ["agent-down", "stop"]
        assert [what for what in story if what not in once] == [
            *("start", "operator-up", "test_a-up", "one", "two", "test_a-down"),
            *("test_b-up", "three", "test_b-down", "operator-down"),
        ]
    unmet = {(one["outcome"], one["reason"]) for one in run.results["results"] if "test_unmet" in one["behaviour"]}
    assert unmet == {("not-run", "no licence")}


def test_a_modules_fixture_that_uses_no_cluster_is_made_once_in_each_worker(scoped):
    run, events = scoped("-n2", test_c=OTHERS)
    builders = [who for who, what, _ in events if what == "build"]
    assert run.status == 0 and 1 <= len(builders) == len(set(builders)), run


TROUBLE = """
@pytest.fixture(scope="module")
def first_try(cluster): pass

@pytest.fixture(scope="module")
def lacking(module_cluster):
    if not module_cluster.version.at_least("1.34"):
        raise NotRun("too old")

@pytest.fixture(scope="session")
def breaks_late(session_cluster):
    yield
    raise OSError("the fixture's end")

def untidy(cluster):
    yield
    raise OSError("the set-up's end")

def test_too_narrow(first_try): pass
def test_asks_late(cluster, request): request.getfixturevalue("session_cluster")
def test_untidy(cluster): cluster.once("untidy", untidy)
def test_crash(operator): os.kill(os.getpid(), 9) if operator().minor == 33 else None

@pytest.mark.flaky(reruns=1)
def test_crash_once(operator):
    if operator().minor == 34 and not os.path.exists("crashed"):
        os.mkdir("crashed")
        os.kill(os.getpid(), 9)

def test_lacking(lacking): pass
def test_last(operator, breaks_late): pass
"""


def test_what_goes_wrong_in_them_is_told_and_stays_on_its_version(scoped):
    run, _ = scoped("-n1", "-prerunfailures", "--max-worker-restart=2", "-k", "not untidy or 1.34", test_a=TROUBLE)
    cells = {(row.partition("::test_")[2], minor[2:]): outcome for (row, minor), outcome in run.cells.items()}
    assert {key: outcome for key, outcome in cells.items() if outcome != "error"} == {
        ("untidy", "34"): "present",
        ("crash", "34"): "present",
        ("crash_once", "33"): "present",
        ("crash_once", "34"): "present",
        ("lacking", "33"): "not-run",
        ("lacking", "34"): "present",
    }, run
    assert len(cells) == 13 and run.results["complete"]
    reasons = " ".join(cell["reason"] or "" for cell in run.results["results"])
    for words in ("Ask for module_cluster, or use cluster.once", "name session_cluster as an", "the fixture's end"):
        assert reasons.count(words) == 2
    assert reasons.count("This was try 2. The first ended as error: worker") == 1
    (problem,) = run.results["problems"]
    assert "set-up 'untidy' failed in its teardown: OSError: the set-up's end" in problem


STOPS = """
def test_first(operator, cluster):
    cluster.once("agent", agent)
    assert False

def test_second(operator): pass
"""


@pytest.mark.parametrize("workers", ["-n0", "-n2"])
def test_a_run_that_stops_early_undoes_them_while_the_cluster_runs(scoped, workers):
    run, events = scoped(workers, "-x", test_a=STOPS)
    assert run.status in (1, 2), run
    stories = [story for version in ("1.33.1", "1.34.1") if "agent-up" in (story := on(version, events))]
    assert stories
    for story in stories:
        assert story == ["start", "operator-up", "agent-up", "operator-down", "agent-down", "stop"]
