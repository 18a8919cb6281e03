import pytest
from hypothesis import given
from hypothesis import strategies as st

from kubematrix.model.behaviours import Timeline
from kubematrix.model.errors import InputError
from kubematrix.model.results import OUTCOMES, Column, Result, Results, Skipped
from kubematrix.model.verdict import judge, objections
from kubematrix.model.versions import Version

minors = st.integers(17, 40)


def sides(timeline, first, last, **gates):
    return "".join(timeline.expected(Version(1, minor, 2), gates)[0] for minor in range(first, last + 1))


def test_timelines():
    hook = Timeline(gate="Hook", alpha="1.29", default="1.30", stable="1.34")
    assert sides(hook, 28, 31) == "aapp"
    assert sides(hook, 28, 31, Hook=True) == "appp"
    assert sides(hook, 28, 31, Hook=False) == "aaaa"
    assert sides(hook, 28, 31, Other=False) == "aapp"
    assert sides(Timeline(), 17, 19) == "ppp"
    assert sides(Timeline(gate="G", alpha="1.27", default="1.32", off=("1.33",)), 31, 34) == "apap"
    assert sides(Timeline(default="1.19", until="1.22"), 18, 22) == "apppa"
    assert sides(Timeline(gate="G", alpha="1.31"), 30, 33) == "aaaa"
    assert sides(Timeline(default="1.33", also_gates=("Hook",)), 33, 34, Hook=False) == "aa"


def test_a_timeline_can_name_patches():
    def seen(timeline, releases, **gates):
        return "".join(timeline.expected(Version.parse(release), gates)[0] for release in releases.split())

    fix = Timeline(default="1.22", backported=("1.20.15", "1.21.9"))
    assert seen(fix, "1.19.16 1.20.14 1.20.15 1.21.0 1.21.9 1.21.14 1.22.0") == "aapappp"
    gate = Timeline(gate="G", alpha="1.31", default="1.32", withdrawn=("1.32.3",), backported=("1.32.6",))
    assert seen(gate, "1.32.2 1.32.3 1.32.5-eks.1 1.32.6 1.33.4") == "paapp"
    assert seen(gate, "1.32.3", G=True) == "p"
    assert seen(Timeline(default="1.33.2", until="1.34.1"), "1.33.1 1.33.2 1.34.0 1.34.1 1.35.0") == "appaa"


@given(st.lists(minors, min_size=3, max_size=3).map(sorted), minors, st.sampled_from([None, True, False]))
def test_a_gate_decides_only_from_alpha_on(stages, minor, setting):
    alpha, default, stable = stages
    timeline = Timeline(gate="G", alpha=f"1.{alpha}", default=f"1.{default}", stable=f"1.{stable}")
    present = minor >= alpha and (minor >= default if setting is None else setting)
    gates = {} if setting is None else {"G": setting}
    assert timeline.expected(Version(1, minor, 0), gates) == ("present" if present else "absent")


@given(st.lists(minors, min_size=4, max_size=4, unique=True).map(sorted), minors, st.sampled_from(["1.", "v1."]))
def test_a_pause_and_a_removal_hold_however_they_are_spelt(stages, minor, prefix):
    alpha, default, off, until = stages
    timeline = Timeline(
        gate="G",
        alpha=f"{prefix}{alpha}",
        default=f"{prefix}{default}",
        off=(f"{prefix}{off}",),
        until=f"{prefix}{until}",
    )
    assert sides(timeline, minor, minor) == ("p" if default <= minor < until and minor != off else "a")
    assert sides(timeline, minor, minor, G=True) == ("p" if alpha <= minor < until else "a")


@pytest.mark.parametrize(
    "fields",
    [
        {"default": 1.30},
        {"off": ("1.30.1",)},
        {"backported": ("1.30",)},
        {"until": "x"},
        {"alpha": "1.31", "default": "1.30"},
    ],
)
def test_a_wrong_timeline_is_refused(fields):
    with pytest.raises(InputError):
        Timeline(**fields)


@pytest.mark.parametrize("expected", ["present", "absent"])
@pytest.mark.parametrize("observed", ["present", "absent"])
def test_only_agreement_passes(expected, observed):
    assert judge(expected, observed)[0] == ("pass" if expected == observed else "fail")


def results_of(columns, **fields):
    cells = [
        Result(
            behaviour=f"a/{row}",
            version=f"1.{30 + n}.0",
            backend="b",
            outcome=outcome,
            expected="present",
            observed=None,
        )
        for n, outcomes in enumerate(columns)
        for row, outcome in enumerate(outcomes)
    ]
    heads = [Column(version=f"1.{30 + n}.0", requested="", backend="b") for n in range(len(columns))]
    return Results(**{"format": 1, "complete": True, "clusters": [], "results": cells, "columns": heads} | fields)


@given(st.lists(st.lists(st.sampled_from(OUTCOMES), max_size=3), max_size=3), st.booleans(), st.booleans())
def test_the_exit_rule(columns, strict, complete):
    tolerated = {"pass"} if strict else {"pass", "known", "not-run"}
    each_ran = all({"pass", "known"} & set(column) and set(column) <= tolerated for column in columns)
    green = not objections(results_of(columns, strict=strict, complete=complete))
    assert green == bool(complete and columns and each_ran)


def test_a_problem_fails_the_run_and_a_skipped_minor_fails_a_strict_one():
    assert objections(results_of([["pass"]], problems=["a leak"])) == ["a leak"]
    skipped = [Skipped(requested="1.19", reason="")]
    assert not objections(results_of([["pass"]], unavailable=skipped))
    assert objections(results_of([["pass"]], unavailable=skipped, strict=True)) == ["1.19 was unavailable"]
