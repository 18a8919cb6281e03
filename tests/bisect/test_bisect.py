import json
import math
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kubematrix.bisect import runner, views
from kubematrix.bisect.search import Probe, bisect
from kubematrix.cli import main
from kubematrix.model.behaviours import Behaviour
from kubematrix.model.errors import ClusterError, InputError, Unavailable
from kubematrix.model.results import Result
from kubematrix.model.versions import Version
from kubematrix.report import store
from tests.report.samples import run_of, save
from tests.support.product import kubematrix

V = Version.parse
RELEASES = [Version(1, minor, patch) for minor in range(17, 35) for patch in range(12)]
CELLS = {
    "present": ("pass", "present"),
    "absent": ("pass", "absent"),
    "unexpectedly absent": ("fail", "absent"),
    **{outcome: (outcome, None) for outcome in ("fail", "known", "error", "not-run")},
}


def search(good, bad, truth, releases=RELEASES):
    def resolve(wanted):
        if not (found := [release for release in releases if wanted.covers(release)]):
            raise Unavailable(f"no {wanted}")
        return found[-1]

    def run(release):
        outcome, observed = CELLS[truth(release)]
        cell = Result(behaviour="a/b", version=str(release), outcome=outcome, expected="present", observed=observed)
        return Probe(release, cell)

    return bisect(V(good), V(bad), resolve, run)


def pair(found):
    return [str(probe.release) for probe in found.change]


@given(st.sampled_from(RELEASES[1:]), st.booleans())
def test_any_change_is_found_in_either_direction_in_few_runs(first, backwards):
    ends = ["1.17.0", "1.34"][:: -1 if backwards else 1]
    found = search(*ends, lambda release: "present" if release >= first else "absent")
    assert pair(found) == [str(RELEASES[RELEASES.index(first) - 1]), str(first)]
    assert not found.gap
    assert len({probe.release for probe in found.probes}) == len(found.probes) <= 3 + math.log2(32 * 16)


@given(
    st.sampled_from(RELEASES[1:]), st.sets(st.sampled_from(RELEASES[1:-1])), st.sets(st.sampled_from(RELEASES[1:-1]))
)
def test_the_change_is_between_the_two_whatever_is_missing_or_errors(first, missing, broken):
    def truth(release):
        return "error" if release in broken else "present" if release >= first else "absent"

    found = search("1.17.0", "1.34", truth, [release for release in RELEASES if release not in missing])
    older, newer = (probe.release for probe in found.change)
    assert older < first <= newer
    assert all(release in found.gap for release in RELEASES if older < release < newer and release.line == newer.line)


def test_a_minor_whose_newest_patch_gives_no_answer_is_a_gap_as_a_whole():
    found = search("1.29", "1.31", lambda release: {29: "absent", 30: "error", 31: "present"}[release.minor])
    assert list(found.gap) == [release for release in RELEASES if release.minor == 30]


def test_a_run_that_stopped_early_gives_no_answer(tmp_path, monkeypatch):
    def probe(results):
        monkeypatch.setattr(runner, "run_tests", lambda *_, **__: (1, store.load(save(results, tmp_path)), ""))
        return runner.Runner("test_own.py", [], tmp_path)(V("1.34.3"))

    assert probe(run_of({"1.34.3": {"a/x": "fail"}})).state == "absent"
    assert probe(run_of({"1.34.3": {"a/x": "fail"}}, complete=False)).state is None
    with pytest.raises(InputError, match="is 2 tests"):
        probe(run_of({"1.34.3": {"a/x": "fail"}}, complete=False, behaviours=[Behaviour(id="a/y")]))


def test_a_change_that_comes_with_a_minor_takes_one_look_at_its_patches():
    found = search("1.29", "1.30", lambda release: "present" if release.at_least("1.30") else "absent")
    assert [str(probe.release) for probe in found.probes] == ["1.29.11", "1.30.11", "1.30.0"]


def test_a_backport_is_found_on_the_oldest_line_that_has_it():
    fixed = {31: 9, 32: 5, 33: 1, 34: 0}
    found = search(
        "1.34", "1.29", lambda release: "present" if release.patch >= fixed.get(release.minor, 99) else "fail"
    )
    assert pair(found) == ["1.31.8", "1.31.9"]
    assert views.as_text("a/b", found, Path()).endswith("CHANGELOG-1.31.md#v1319")


def test_neither_a_list_of_known_failures_nor_an_expectation_moves_the_answer():
    listed = search("1.34.11", "1.34.0", lambda release: ["known", "fail", "present"][min(release.patch // 3, 2)])
    assert pair(listed) == ["1.34.5", "1.34.6"]
    wrong = search("1.34.0", "1.34.11", lambda r: ["absent", "unexpectedly absent", "present"][min(r.patch // 3, 2)])
    assert pair(wrong) == ["1.34.5", "1.34.6"]


def test_the_width_of_a_gap_is_told():
    releases = [V(text) for text in ("1.25.3", "1.29.1", "1.29.2")]
    found = search("1.25", "1.29", lambda r: {3: "absent", 1: "not-run", 2: "present"}[r.patch], releases)
    assert [str(version) for version in found.gap] == ["1.26", "1.27", "1.28", "1.29.0", "1.29.1"]
    assert "A gap of 3 whole minors and 2 releases" in views.as_text("a/b", found, Path())


def test_the_ends_are_checked_first():
    same = search("1.17", "1.34", lambda release: "present")
    assert (same.change, len(same.probes)) == (None, 2)
    with pytest.raises(ClusterError, match=r"no answer on 1\.17\.11"):
        search("1.17", "1.34", lambda release: "error")


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["workloads/sleep-hok"], "Did you mean workloads/sleep-hook"),
        (["nowhere.py::test_it"], "there is no nowhere.py"),
        (["workloads/sleep-hook", "--k8s-backend", "existing"], "an existing cluster is one release"),
    ],
)
def test_bad_input(capsys, arguments, complaint):
    assert main(["bisect", *arguments, "--good", "1.33", "--bad", "1.34"]) == 2
    assert complaint in capsys.readouterr().err


@pytest.mark.real
def test_a_users_own_test_on_real_releases(tmp_path, cache):
    (tmp_path / "test_own.py").write_text(
        "import pytest\n"
        "@pytest.mark.behaviour(needs=[])\n"
        "@pytest.mark.parametrize('kind', ['ServiceCIDR', 'Pod'])\n"
        "def test_served(cluster, kind):\n"
        "    assert cluster.serves(kind)\n"
    )
    ends = ["--good", "1.34.3", "--bad", "1.32.3", "--k8s-backend", "native"]
    done = kubematrix("bisect", "test_own.py::test_served[ServiceCIDR]", *ends, "--json", cwd=tmp_path)
    assert done.status == 0, done
    answer = json.loads(done.stdout)
    assert (answer["before"]["version"], answer["before"]["state"]) == ("1.32.3", "failing")
    assert (answer["after"]["version"][:5], answer["after"]["state"]) == ("1.33.", "present")
    assert answer["changelog"].endswith("CHANGELOG-1.33.md#v1330")
