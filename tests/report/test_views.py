"""What the views say, as far as that needs no browser."""

import base64
import json
import random
import re
import shlex
import zlib
from xml.etree import ElementTree

import pytest
from markdown_it import MarkdownIt

from kubematrix.catalogue.bundled import bundled_declarations
from kubematrix.model.behaviours import Behaviour, Timeline
from kubematrix.model.errors import InputError
from kubematrix.model.results import ClusterRecord, Column, Evidence
from kubematrix.model.versions import Version
from kubematrix.report import badge, details, html, markdown, store, terminal
from kubematrix.report.matrix import Matrix
from kubematrix.report.rerun import rerun_command
from kubematrix.report.timeline import RunTimeline
from tests.report.samples import cell, large, run_of


@pytest.mark.parametrize(
    ("fields", "caveats"),
    [
        ({"depth": "effect"}, set()),
        ({"depth": "api"}, {"API only"}),
        ({"depth": "effect", "stand_ins": ["a CSI driver"]}, {"stand-in"}),
        ({"depth": "api", "stand_ins": ["a CSI driver"]}, {"API only", "stand-in"}),
    ],
)
def test_every_view_says_what_a_verdict_does_not_reach(fields, caveats):
    results = run_of({"1.34.3": {"a/x": "present"}}, results=[cell("a/x", "1.34.3", "present", **fields)])
    for view in (terminal, markdown, html):
        assert {word for word in ("API only", "stand-in") if f"{word}: " in view.render(results)} == caveats


def nights(*cells):
    """Each is "word" or "word version". The last is tonight. Gives tonight's matrix."""
    pairs = [[*one.split(), "1.34.3"][:2] for one in cells]
    runs = [run_of({version: {"a/x": word}}, day=day) for day, (word, version) in enumerate(pairs, 1)]
    return Matrix(runs[-1], runs[-2::-1])


@pytest.mark.parametrize(
    ("cells", "change"),
    [
        (["present", "present"], None),
        (["fail", "fail"], None),
        (["present", "fail"], "newly failing"),
        (["known", "error"], "newly failing"),
        (["not-run", "fail"], "newly failing"),
        (["present 1.34.0", "fail"], "newly failing"),
        (["present 1.33.4", "fail"], None),
        (["fail", "not-run", "present"], "fixed"),
        (["present", "fail", "present"], "flaky"),
        (["fail", "present", "fail"], "flaky"),
        (["present 1.34.0", "fail 1.34.1", "present"], "fixed"),
        (["absent", "present"], "changed"),
        (["fail", "known"], "changed"),
        (["present", "not-run"], "no longer run"),
        (["not-run", "not-run"], None),
    ],
)
def test_changes_against_earlier_runs(cells, change):
    assert nights(*cells).cells[0].change == change


def test_a_baseline_with_other_gates_is_not_compared_and_the_report_says_so():
    old, new = run_of({"1.34.3": {"a/x": "absent"}}), run_of({"1.34.3": {"a/x": "present"}})
    new.columns[0].gates = {"Thing": True}
    text = markdown.render(new, [old])
    assert "No cell can be compared" in text
    assert "No earlier run has 1.34.3" in text


def test_what_only_the_baseline_tested_is_named():
    old = run_of({"1.33.4": {"a/x": "present"}, "1.34.3": {"a/x": "present", "a/y": "present"}})
    remarks = Matrix(run_of({"1.34.3": {"a/x": "present"}}), [old]).remarks
    assert remarks == ["The last run also tested 1.33.4.", "The last run also tested a/y."]


def test_absent_behind_a_gate_is_off():
    results = run_of({version: {"a/x": "absent"} for version in ("1.9.0", "1.29.4", "1.30.3")})
    results.behaviours = [Behaviour(id="a/x", timeline=Timeline(gate="Thing", alpha="1.29", default="1.30"))]
    results.columns[2].gates = {"Thing": False}
    assert [one.state.key for one in Matrix(results).cells] == ["absent", "off", "off"]


@pytest.mark.parametrize(
    ("words", "fields", "answer", "message"),
    [
        (["present", "absent"], {}, "Nothing failed", "2 pass"),
        (["present", "not-run"], {}, "Nothing failed", "1 pass, partial"),
        (["present", "known"], {}, "Nothing failed", "1 pass, 1 known"),
        (["present", "known"], {"strict": True}, "The run did not pass", "not passing"),
        (["not-run"], {}, "The run did not pass", "not passing"),
        (["present"], {"problems": ["a leak"]}, "The run did not pass", "not passing"),
        (["present"], {"complete": False}, "The run is incomplete", "incomplete"),
        (["fail", "fail", "error"], {}, "2 failures and 1 error on 1.34.3", "3 failing"),
    ],
)
def test_every_view_gives_the_same_answer(words, fields, answer, message):
    results = run_of({"1.34.3": {f"a/{number}": word for number, word in enumerate(words)}}, **fields)
    green = answer == "Nothing failed"
    assert markdown.render(results).startswith(f"## {'✅' if green else '❌'} Kubernetes matrix: {answer}\n")
    assert re.search(f'class="answer {"good" if green else "bad"}">\n<h1>.*{answer}</h1>', html.render(results))
    assert ElementTree.fromstring(badge.render(results)).get("aria-label") == f"kubernetes 1.34: {message}"


@pytest.mark.parametrize(("minors", "span"), [((31, 32, 33), "1.31 to 1.33"), ((21, 32, 33), "1.21, 1.32, 1.33")])
def test_the_badge_claims_no_minor_that_was_not_tested(minors, span):
    assert f"kubernetes {span}:" in badge.render(run_of({f"1.{minor}.0": {"a/x": "present"} for minor in minors}))


@pytest.mark.parametrize(
    "words", ["<img src=x>", "a|b", "`a` ``b``", "[a](https://example.invalid)", "*a* _b_", "a\n\n# b", "&amp; a\\"]
)
def test_foreign_text_stays_text_in_markdown(words):
    def tags(words):
        results = run_of({"1.34.3": {words: "fail"}}, backend=words, problems=[words], notes=[words])
        results.results[0].reason = words
        return re.findall(r"<(\w+)", MarkdownIt().enable("table").render(markdown.render(results)))

    assert tags(words) == tags("plain")


def test_the_command_for_a_cell_repeats_its_columns_settings():
    column = Column(version="1.34.3", requested="1.34", backend="kind", gates={"A": True}, node_version="1.31.4")
    column.flags = {"controller-manager": {"controllers": "*,-job"}}
    assert rerun_command(Behaviour(id="a/x"), column) == (
        "kubematrix run --k8s-version 1.34.3 --k8s-backend kind --k8s-behaviour a/x --k8s-feature-gates A=true "
        "--k8s-component-flag 'controller-manager:controllers=*,-job' --k8s-node-version 1.31.4"
    )


@pytest.mark.parametrize(("test", "word"), [("t.py::a", "t.py::a"), ("t.py::a[$(b) c]", "t.py::a[$(b) c-1.34.3]")])
def test_the_command_for_a_users_own_test(test, word):
    command = rerun_command(Behaviour(id=test, test=test), Column(version="1.34.3", requested="1.34", backend="kind"))
    assert shlex.split(command)[:4] == ["pytest", word, "--k8s-version", "1.34.3"]


def unpacked(results):
    return [json.loads(zlib.decompress(base64.b64decode(row)))["cells"] for row in details.pack(Matrix(results))]


def test_all_bundled_rows_by_10_releases_leave_room_for_the_evidence_within_10_mb(monkeypatch):
    rows = [declared.behaviour for declared in bundled_declarations()]
    versions = [Version(1, minor, 0) for minor in (18, 20, 22, 25, 29, 30, 32, 33, 34, 36)]
    results = run_of(
        {str(v): {row.id: row.timeline.expected(v, {}) for row in rows} for v in versions}, behaviours=rows
    )
    monkeypatch.setattr(details, "pack", lambda matrix: [""] * len(matrix.rows))
    assert len(html.render(results).encode()) + details._PAGE_BYTES <= 10_000_000


def test_evidence_is_whole_while_it_fits_and_is_then_cut_to_fit(monkeypatch):
    results = large(20, 10)
    assert not any(one["shortened"] for row in unpacked(results) for one in row)
    room = sum(map(len, details.pack(Matrix(results)))) // 3
    monkeypatch.setattr(details, "_PAGE_BYTES", room)
    assert sum(map(len, details.pack(Matrix(results)))) <= room


def test_evidence_that_does_not_fit_goes_from_passes_first(monkeypatch):
    monkeypatch.setattr(details, "_PAGE_BYTES", 9_000)
    words = ["absent", "absent", "absent", "fail", "present", "present", "present"]
    results = run_of({f"1.{20 + number}.0": {"a/x": word} for number, word in enumerate(words)})
    for number, result in enumerate(results.results):
        result.evidence = [Evidence(kind="note", title="seen", detail=random.Random(number).randbytes(1000).hex())]
    (row,) = unpacked(results)
    assert [one["shortened"] for one in row] == [False, True, False, False, False, True, False]
    assert row[1]["evidence"] == [{"kind": "note", "title": "seen"}]


def test_the_timeline_shows_the_start_and_how_many_tests_ran():
    cluster = ClusterRecord(version="1.34.3", requested="1.34", backend="native", name="c", started=10, stopped=90)
    cluster.ready_seconds = 15
    results = run_of({"1.34.3": {}}, clusters=[cluster], seconds=100)
    results.results = [cell(f"a/{n}", "1.34.3", "present", cluster="c", started=25 * n, seconds=30) for n in (1, 2)]
    timeline = RunTimeline(results)
    (lane,) = timeline.lanes
    assert (lane.start, lane.ready, lane.end) == (40, 100, 360)
    assert timeline.outline(lane) == "M0 1H100V0.5H200V0H220V0.5H320V1Z"


def test_the_least_that_the_format_allows_can_be_shown(tmp_path):
    result = {"behaviour": "x", "version": "1.34.3", "outcome": "pass", "expected": "present", "observed": "present"}
    document = {"format": 1, "complete": True, "clusters": [], "results": [result], "started": "0001-01-01"}
    (tmp_path / "results.json").write_text(json.dumps(document), encoding="utf-16")
    assert "Nothing failed" in html.render(store.load(tmp_path))
    (tmp_path / "results.json").write_text(json.dumps(document | {"results": [result, result | {"outcome": "fail"}]}))
    with pytest.raises(InputError, match="two results for one cell"):
        store.load(tmp_path)
