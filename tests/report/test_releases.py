"""What changes from one release to the next, and that all views agree on it. test_reading.py has the page's script."""

import re

import pytest

from kubematrix.diff.compare import compare
from kubematrix.diff.outline import Outline
from kubematrix.diff.sources import side_of
from kubematrix.model.behaviours import Behaviour, Timeline
from kubematrix.model.results import Column
from kubematrix.report import html, markdown
from kubematrix.report.matrix import Matrix
from kubematrix.report.milestones import milestones
from kubematrix.report.profile import NOT_CERTIFICATION
from kubematrix.report.releases import releases
from tests.report.samples import cell, every_step, run_of, story


def ids(groups):
    return {effect.key: [entry.row.behaviour.id for entry in entries] for effect, entries in groups.items()}


def test_every_view_has_the_changes_that_diff_has():
    results = every_step()
    diff = compare(*(side_of(results, column) for column in results.columns))
    answer = Outline(diff).answer.removeprefix("Incomplete: ")
    changed, breaking = ({change.subject for change in some} for some in (diff.changes, Outline(diff).breaking))
    assert breaking < changed

    view = html.render(results).partition('class="view release" data-view="1"')[2]
    assert f"Since 1.33.4: {answer}." in view
    parts = dict(re.findall(r'<section data-part="(\w+)"(.*?)</section>', view, re.DOTALL))
    rows = {part: set(re.findall(r'on=1.34.3">(.*?)</a>', text)) for part, text in parts.items()}
    assert {id for part in rows if ">can break<" in parts[part] for id in rows[part]} == breaking
    assert {id for part in rows.keys() - {"red", "bugs"} for id in rows[part]} == changed

    text = markdown.render(results).partition("### From release to release")[2].partition("###")[0]
    assert f"**1.33.4 to 1.34.3:** {answer}." in text
    assert set(re.findall(r"^- `(.*?)`", text, re.MULTILINE)) == breaking


def test_changes_are_sorted_by_what_they_mean_for_users():
    _, middle, last = releases(Matrix(story()))
    assert ids(middle.seen) == {"fails": ["regressions/overflow"], "differs": ["api/stricter"]}
    assert ids(last.seen) == {
        "fails": ["core/dns-config", "core/dns-services"],
        "goes": ["api/old-removed", "api/withdrawn"],
        "gates": ["components/gates-retired-1-34"],
        "arrives": ["node/sleep"],
        "fixed": ["regressions/fixed"],
    }
    assert ids(last.declared) == {"differs": ["node/swap"]}
    assert [len(release.coverage) for release in (middle, last)] == [0, 1]


def test_a_release_with_no_earlier_one_has_only_what_is_declared():
    results = run_of({"1.34.3": {"a/new": "present", "a/old": "present"}})
    results.behaviours = [
        Behaviour(id=f"a/{n}", timeline=Timeline(default=v)) for n, v in (("new", "1.34"), ("old", "1.33"))
    ]
    (release,) = releases(Matrix(results))
    assert (ids(release.seen), ids(release.declared)) == ({}, {"arrives": ["a/new"]})
    assert "That is what the behaviours declare" in html.render(results)


def test_a_release_is_compared_on_its_own_back_end():
    results = run_of({"1.33.4": {"a/x": "absent"}, "1.34.3": {"a/x": "present"}})
    results.columns.append(Column(version="1.34.3", requested="1.34", backend="kind"))
    results.results.append(cell("a/x", "1.34.3", "fail", "kind"))
    previous = {one.heading.label: one.previous and one.previous.label for one in releases(Matrix(results))}
    assert previous == {"1.33.4 native": None, "1.34.3 kind": None, "1.34.3 native": "1.33.4 native"}


@pytest.mark.parametrize(
    ("words", "said"),
    [
        ("known known known present fail", "bug seen in 1.20.0 to 1.22.0 and 1.24.0"),
        ("known not-run known known", "bug seen in 1.20.0, 1.22.0 and 1.23.0"),
        ("present absent", "bug not seen in these releases"),
        ("present not-run", "bug not seen in 1.20.0"),
        ("error not-run", "bug not looked for"),
    ],
)
def test_a_regression_claims_only_the_releases_on_which_its_bug_was_seen(words, said):
    results = run_of({f"1.{20 + number}.0": {"regressions/x": word} for number, word in enumerate(words.split())})
    assert milestones(Matrix(results).rows[0]) == said


def test_the_markdown_has_causes_subjects_remedies_and_kinds():
    text = markdown.render(story())
    assert "**In common:** 1.34.3 on native: all 2 that did not pass need DNS" in text
    assert "`core/dns-services` on 1.34.3: Expected '10.96.0.7', but saw 'NXDOMAIN'." in text
    assert "subjects of upstream's conformance suite, 1 failed" in text
    assert NOT_CERTIFICATION in text
    assert "- `api/old-removed`: Use new/v1." in text
    assert re.findall("#### (.*)", text) == ["Your tests", "Features and changes", "Core profile", "Regressions"]


def test_a_strict_run_says_why_a_gap_fails_it():
    results = run_of({"1.34.3": {"a/x": "present", "a/y": "not-run"}})
    assert "--k8s-strict" not in Matrix(results).scope
    results.strict = True
    assert Matrix(results).scope.endswith("With --k8s-strict, anything but a pass fails the run.")
