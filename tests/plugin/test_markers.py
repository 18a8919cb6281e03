"""What users' markers and deadlines do in a run. The clusters are stubs."""

KNOWN = """
import pytest
from kubematrix.testing import KnownBug

@pytest.mark.behaviour("own/bug", needs=[], known=KnownBug(versions="1.33", symptom="was eyJhbGci", reason="Ours."))
def test_bug(cluster):
    assert False, "the token was eyJhbGciOiJSUzI1NiJ9.eyJzdWIiOiJzb21lb25lIn0.c2ln"

@pytest.mark.behaviour("own/fixed", needs=[], known=KnownBug(versions="1.34..", symptom="x", reason="Ours."))
def test_fixed(cluster): pass

@pytest.mark.behaviour("own/odd", needs=[], default="1.30", until="1.30")
def test_odd(observed): observed.absent("it never was")
"""

SLOW = """
import time, pytest

@pytest.fixture
def slow():
    time.sleep(0.7)
    yield
    time.sleep(1.1)

def test_both(cluster, slow): time.sleep(0.7)
def test_teardown(cluster, slow): pass
"""


def test_a_markers_known_bug_is_matched_before_secrets_are_removed(project, tmp_path):
    (tmp_path / "test_own.py").write_text(KNOWN)
    run, _ = project("-n0")
    assert [run.cells["own/bug", minor] for minor in ("1.33", "1.34")] == ["known", "fail"], run
    assert "eyJzdWIi" not in str(run.results)
    assert run.results["notes"] == [
        "stale known failure: the marker of test_fixed lists own/fixed on 1.34.1, where it passes"
    ]
    assert "the timeline makes no sense: until must come after" in run.stdout
    strict, _ = project("-n0", "-W", "error")
    assert (strict.status, "makes no sense" in strict.stderr) == (4, True), strict


def test_set_up_and_call_share_one_deadline_and_teardown_has_its_own(project, tmp_path):
    (tmp_path / "test_own.py").write_text(SLOW)
    run, _ = project("-n0", "--k8s-timeout=1", "-k", "1.34")
    assert run.cells == {("test_own.py::test_both", "1.34"): "error", ("test_own.py::test_teardown", "1.34"): "present"}
    assert "the test took more than 1 s" in run.stdout


AFFECTS = """
import pytest
from kubematrix.testing import Flags

@pytest.mark.parametrize("flag", ["old", "other"])
@pytest.mark.behaviour("own/flag", needs=[], breaking=True, affects=Flags("kubelet", ("old",)))
def test_flag(observed, flag):
    observed.affected(["kubelet", f"--{flag}"], control=["kubelet", "--new"])
    observed.present()
"""


def test_a_rule_that_its_test_does_not_bear_out_is_an_error(project, tmp_path):
    (tmp_path / "test_own.py").write_text(AFFECTS)
    run, _ = project("-n1")
    assert [run.cells[f"own/flag[{flag}]", "1.34"] for flag in ("old", "other")] == ["present", "error"], run
    assert run.results["behaviours"][0]["affects"] == [{"type": "flags", "program": "kubelet", "names": ["old"]}]
