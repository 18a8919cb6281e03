from hypothesis import given
from hypothesis import strategies as st

from kubematrix.model.results import ClusterRecord, Skipped
from kubematrix.model.verdict import objections
from kubematrix.report import store
from kubematrix.report.merge import Part, merge
from tests.report.samples import run_of

WORDS = st.sampled_from(["present", "absent", "fail", "known", "not-run", "error"])
TABLES = st.dictionaries(
    st.sampled_from(["1.9.0", "1.33.4", "1.34.0", "1.34.3"]),
    st.dictionaries(st.sampled_from(["a/x", "a/y", "b/z"]), WORDS, min_size=1),
    min_size=1,
)
RUNS = st.builds(
    run_of,
    TABLES,
    backend=st.sampled_from(["native", "kind"]),
    day=st.integers(1, 3),
    complete=st.sampled_from([True, True, True, False]),
    strict=st.booleans(),
    seconds=st.sampled_from([0.0, 12.5]),
    problems=st.sampled_from([[], [], ["a cluster did not stop"]]),
)


def named(runs):
    return [Part(f"job{number}", run) for number, run in enumerate(runs)]


PARTS = st.lists(RUNS, min_size=1, max_size=4).map(named)


def verdicts(results):
    return {key: (cell.outcome, cell.observed) for key, cell in results.cells().items()}


@given(PARTS, st.randoms())
def test_the_order_of_the_inputs_is_of_no_account(parts, chance):
    assert merge(chance.sample(parts, len(parts))) == merge(parts)


@given(PARTS)
def test_an_input_given_twice_counts_once(parts):
    assert merge([*parts, Part("the copy", parts[0].results)]) == merge(parts)


@given(PARTS)
def test_no_cell_is_lost_or_made_up_and_no_input_is_changed(parts):
    before = [store.encode(part.results) for part in parts]
    merged = merge(parts)
    given_cells = {item for part in parts for item in verdicts(part.results).items()}
    assert set(verdicts(merged).items()) <= given_cells
    assert set(verdicts(merged)) == {key for key, _ in given_cells}
    assert len(merged.results) == len(merged.cells())
    assert [store.encode(part.results) for part in parts] == before


@given(PARTS)
def test_nothing_bad_turns_green(parts):
    merged = merge(parts)
    for _, run in parts:
        if run.problems or not run.complete:
            assert objections(merged)
        for key, cell in run.cells().items():
            if cell.outcome in ("fail", "error"):
                assert merged.cells()[key].outcome in ("fail", "error")


@given(PARTS, RUNS)
def test_merging_in_stages_gives_the_same_outcomes(parts, last):
    staged = merge([Part("first", merge(parts)), Part("last", last)])
    at_once = merge([*parts, Part("last", last)])
    assert {k: c.outcome for k, c in staged.cells().items()} == {k: c.outcome for k, c in at_once.cells().items()}
    assert staged.complete == at_once.complete


@given(TABLES)
def test_a_run_split_by_version_comes_together_again(table):
    whole, merged = run_of(table), merge(named(run_of({version: words}) for version, words in table.items()))
    assert verdicts(merged) == verdicts(whole)
    assert objections(merged) == objections(whole)


def test_a_conflict_names_the_cell_and_both_inputs():
    merged = merge(named([run_of({"1.34.3": {"a/x": "fail"}}), run_of({"1.34.3": {"a/x": "present"}}, day=2)]))
    assert merged.problems == ["conflict: a/x on 1.34.3 is fail (absent) in job0, but pass (present) in job1"]


def test_a_verdict_fills_in_for_a_cell_that_another_job_could_not_run():
    merged = merge(named([run_of({"1.34.3": {"a/x": "present"}}), run_of({"1.34.3": {"a/x": "not-run"}}, day=2)]))
    assert (merged.results[0].outcome, objections(merged)) == ("pass", [])


def test_one_release_with_different_gates_is_a_conflict():
    plain, gated = run_of({"1.34.3": {"a/x": "present"}}), run_of({"1.34.3": {"a/y": "present"}})
    gated.columns[0].gates = {"Thing": True}
    assert "job0 and job1 ran 1.34.3 on native with different gates" in merge(named([plain, gated])).problems[0]


def test_gaps_are_named_and_a_version_that_another_job_had_is_not_unavailable():
    skipped = [Skipped(requested=minor, reason="none") for minor in ("1.32", "1.34")]
    old = run_of({"1.33.4": {"a/x": "present"}}, unavailable=skipped)
    merged = merge(named([old, run_of({"1.34.3": {"a/x": "present", "a/y": "present"}})]))
    assert merged.unavailable == skipped[:1]
    assert merged.notes == ["1.33.4 on native has no result for 1 of the behaviours"]


def test_runs_keep_their_overlap_and_lose_the_idle_time_between_them():
    def job(version, started):
        cluster = ClusterRecord(version=version, requested=version, backend="native", started=1, stopped=50)
        return run_of({version: {"a/x": "present"}}, started=started, seconds=60, clusters=[cluster])

    starts = {"1.32.3": "2026-03-01T02:00:00Z", "1.33.4": "2026-03-01T02:00:10Z", "1.34.3": "2026-03-05T02:00:00Z"}
    merged = merge(named(job(*item) for item in starts.items()))
    assert ([cluster.started for cluster in merged.clusters], merged.seconds) == ([1, 11, 71], 130)
