"""kubematrix diff on stored sides, and on bad input."""

import json
from unittest.mock import Mock

import pytest

from kubematrix import backends
from kubematrix.cli import main
from kubematrix.diff import behaviours, views
from kubematrix.diff.compare import compare
from kubematrix.diff.runner import Comparison
from kubematrix.diff.sources import Live
from kubematrix.model.errors import ClusterError, KubematrixError
from tests.diff.samples import side
from tests.report.samples import run_of, save, story

OLD, NEW = {"a/x": "absent", "a/y": "present"}, {"a/x": "present", "a/y": "present"}


@pytest.fixture
def diff(tmp_path, monkeypatch, capsys, empty_cache):
    monkeypatch.chdir(tmp_path)
    save(run_of({"1.33.4": OLD}), tmp_path / "old")
    save(run_of({"1.34.3": NEW}), tmp_path / "new")
    save(run_of({"1.33.4": OLD, "1.34.3": NEW}), tmp_path / "both")
    stored = views.as_json(compare(side("1.33.4", flags={"--old": {}}), side("1.34.3")))
    (tmp_path / "diff.json").write_text(stored)
    (tmp_path / "cut.json").write_text(stored[:100])
    (tmp_path / "future.json").write_text(stored.replace('"format": 1', '"format": 2'))
    (tmp_path / "wrong.json").write_text(stored.replace('"1.33.4"', "1.33"))
    return lambda *words: (main(["diff", *words]), "".join(capsys.readouterr()))


@pytest.mark.parametrize("words", ["old new", "old/results.json both@1.34", "both@v1.33.4/native both@after", "both"])
def test_stored_results_are_compared_with_no_cluster(diff, words):
    status, output = diff(*words.split(), "--json")
    assert status == 0
    assert [(c["subject"], c["before"], c["after"]) for c in json.loads(output)["changes"]] == [
        ("a/x", "absent", "present")
    ]


def test_the_summary_comes_first_and_says_what_was_not_compared(diff):
    assert diff("old", "new")[1].startswith("Kubernetes 1.33.4 to 1.34.3: 1 change, of which none can break users\n")
    assert "No change in what was compared" in diff("old", "new", "--k8s-behaviour", "a/y")[1]
    assert "- ⚠️ removed `--old`" in diff("diff.json", "--markdown")[1]


@pytest.mark.parametrize("form", [[], ["--markdown"], ["--html"], ["--json"]])
def test_a_breaking_behaviour_comes_with_its_remedy_only_where_it_arrives(diff, tmp_path, form):
    save(story(), tmp_path / "story")
    assert "Quote the name." in diff("story@1.32", "story@1.33", *form)[1]
    back = diff("story@1.33", "story@1.32", *form)[1]
    shown = json.dumps(json.loads(back)["changes"]) if form == ["--json"] else back
    assert "api/stricter" in shown
    assert "Quote the name." not in shown


def test_out_writes_every_form_and_can_be_read_again(diff, tmp_path):
    first = diff("diff.json", "--out", "out")
    assert {path.name for path in (tmp_path / "out").iterdir()} == {"diff.json", "diff.md", "diff.html"}
    assert diff("out") == first
    assert "+ --old" in diff("out@1.34", "out@1.33")[1]


@pytest.mark.parametrize(
    ("words", "status"),
    [
        ("old new", 0),
        ("old new --fail-on any", 1),
        ("old new --fail-on breaking", 0),
        ("new old --fail-on breaking", 1),
    ],
)
def test_exit_status(diff, words, status):
    assert diff(*words.split())[0] == status


@pytest.mark.parametrize(
    ("words", "fields"), [(NEW, {"complete": False}), (NEW | {"a/y": "error"}, {}), ({"a/x": "not-run"}, {})]
)
def test_a_broken_run_is_never_a_clean_diff(diff, tmp_path, words, fields):
    save(run_of({"1.34.3": words}, **fields), tmp_path / "broken")
    status, output = diff("new", "broken")
    assert (status, ": Incomplete: no" in output) == (2, True)


def test_sides_with_nothing_in_common_are_not_unchanged(diff, tmp_path):
    save(run_of({"1.34.3": {"b/z": "present"}}), tmp_path / "other")
    status, output = diff("old", "other", "--out", "out")
    assert (status, "Incomplete: nothing could be compared" in output) == (2, True)
    assert json.loads((tmp_path / "out/diff.json").read_text())["complete"] is False


EVERYTHING = ["diff.html", "diff.json", "diff.md", "matrix"]


@pytest.mark.parametrize(
    ("before", "left"),
    [("old", []), ("out/matrix@1.33", ["matrix"]), ("out@after", EVERYTHING), ("out/diff.json@1.34", EVERYTHING)],
)
def test_a_diff_that_fails_leaves_no_earlier_one_but_its_own_sides(diff, tmp_path, monkeypatch, before, left):
    diff("both", "--out", "out")
    save(run_of({"1.33.4": OLD}), tmp_path / "out/matrix")
    assert diff(before, "typo", "--out", "out")[0] == 2
    assert sorted(path.name for path in (tmp_path / "out").iterdir()) == EVERYTHING
    monkeypatch.setattr(Comparison, "run", Mock(side_effect=ClusterError("it did not start")))
    assert diff(before, "new", "--out", "out")[0] == 2
    assert sorted(path.name for path in (tmp_path / "out").iterdir()) == left


def test_earlier_results_do_not_stand_in_for_a_run_that_never_began(tmp_path, empty_cache):
    save(run_of({"1.34.3": NEW}), tmp_path / "matrix")
    with pytest.raises(KubematrixError, match="could not be run"):
        behaviours.run_behaviours([Live(side("1.34.3"), backends.named("native"))], ["--k8s-timeout=0"], tmp_path)


@pytest.mark.parametrize(
    ("words", "saying"),
    [
        ("1.34", "name two sides"),
        ("old", "name two sides"),
        ("old typo", "'typo' is neither a version nor a file"),
        ("old 1.3", "can't be tested"),
        ("old both", "as in both@1.34.3/native"),
        ("old both@1.20", "both holds 1.33.4/native, 1.34.3/native"),
        ("old new --no-behaviours", "nothing to compare"),
        ("old diff.json@1.34", "nothing to compare"),
        ("old new --k8s-behaviour b/*", "unknown behaviour"),
        ("old new --k8s-behaviour=", "is empty"),
        ("old new --k8s-tag core", "unknown tag"),
        ("old new --json --html", "Keep one"),
        ("cut.json", "cut off"),
        ("future.json", "Upgrade kubematrix"),
        ("wrong.json", "not a valid kubematrix diff"),
        ("1.33 1.34 --k8s-backend existing", "name it as a side"),
        ("1.33 1.34 --k8s-context prod", "name it as a side"),
        ("1.33 1.34 --k8s-binaries old", "name it as a side"),
        ("old binaries", "--k8s-binaries"),
        ("old new --out diff.json/out", "Name another directory with --out"),
    ],
)
def test_bad_input_names_the_cause(diff, words, saying):
    status, output = diff(*words.split())
    assert (status, saying in output) == (2, True), output
