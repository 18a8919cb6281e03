"""kubematrix report."""

import pytest

from kubematrix.cli import main
from kubematrix.model.results import ClusterRecord, Skipped
from kubematrix.report import store
from tests.report.samples import run_of, save
from tests.support.product import kubematrix


@pytest.fixture
def report(tmp_path, monkeypatch, capsys):
    """Runs the command beside the folders jobs/a (1.33) and jobs/b (1.34). Gives its status and output."""
    monkeypatch.chdir(tmp_path)
    save(run_of({"1.33.4": {"a/x": "absent"}}), tmp_path / "jobs/a")
    save(run_of({"1.34.3": {"a/x": "present"}}), tmp_path / "jobs/b")
    return lambda *words: (main(["report", *words]), "".join(capsys.readouterr()))


def with_logs(path):
    cluster = ClusterRecord(version="1.32.3", requested="1.32", backend="native", logs=path)
    return run_of({"1.32.3": {"a/x": "fail"}}, clusters=[cluster])


def test_files_and_folders_become_one_report(report, tmp_path):
    done = kubematrix("report", "jobs/a", "jobs/b/results.json", "--out=reports", "--expect=1.33..1.34", cwd=tmp_path)
    assert done.status == 0, done
    assert done.cells == {("a/x", "1.33"): "absent", ("a/x", "1.34"): "present"}
    written = {path.name for path in (tmp_path / "reports").iterdir()}
    assert written == {"results.json", "index.html", "matrix.md", "badge.svg"}


def test_a_folder_of_reports_leaves_out_the_output_within_it(report, tmp_path):
    save(run_of({"1.20.3": {"a/x": "fail"}}), tmp_path / "jobs/merged")
    assert report("jobs", "--out", "jobs/merged")[0] == 0
    assert [column.version for column in store.load(tmp_path / "jobs/merged").columns] == ["1.33.4", "1.34.3"]


@pytest.mark.parametrize(("expect", "missing"), [("1.32..1.34", "1.32"), ("1.34.0", "1.34.0"), ("all", "1.17")])
def test_a_missing_version_is_red_in_every_view(report, tmp_path, expect, missing):
    status, output = report("jobs", "--out", "out", "--expect", expect)
    assert status == 1
    for view in (output, *((tmp_path / "out" / name).read_text() for name in ("index.html", "matrix.md"))):
        assert f"{missing} was expected, but has no results" in view
    assert "incomplete" in (tmp_path / "out/badge.svg").read_text()
    assert report("out", "--out", "again")[0] == 1


def test_only_a_range_excuses_a_version_that_could_not_be_had(report, tmp_path):
    skipped = [Skipped(requested="1.32", reason="there is no build of 1.32")]
    save(run_of({"1.31.4": {"a/x": "absent"}}, unavailable=skipped), tmp_path / "jobs/c")
    status, output = report("jobs", "--out", "out", "--expect", "1.31..1.34")
    assert (status, "there is no build of 1.32" in output) == (0, True)
    assert report("jobs", "--out", "out", "--expect", "1.32")[0] == 1


def test_when_every_job_died_there_is_still_a_red_report(report, tmp_path):
    assert report("--out", "out", "--expect", "1.34")[0] == 1
    assert "1.34 was expected" in (tmp_path / "out/matrix.md").read_text()


def test_an_incomplete_input_is_named(report, tmp_path):
    save(run_of({"1.32.3": {"a/x": "absent"}}, complete=False), tmp_path / "jobs/c")
    status, output = report("jobs", "--out", "out")
    assert (status, "jobs/c/results.json is incomplete" in output) == (1, True)


def test_a_broken_input_is_named_and_the_others_are_reported(report, tmp_path):
    (tmp_path / "jobs/a/results.json").write_text('{"format": 1, "comp')
    status, output = report("jobs", "--out", "out")
    assert (status, "jobs/a/results.json is cut off" in output) == (2, True)
    merged = store.load(tmp_path / "out")
    assert (merged.complete, len(merged.results)) == (False, 1)


def test_an_only_input_that_is_broken_leaves_no_older_report(report, tmp_path):
    assert report("jobs/a", "--out", "out")[0] == 0
    (tmp_path / "jobs/a/results.json").write_text('{"format": 1, "comp')
    assert report("jobs/a", "--out", "out")[0] == 2
    assert "incomplete" in (tmp_path / "out/badge.svg").read_text()


@pytest.mark.parametrize("words", [["typo"], ["jobs/a", "typo"], ["jobs/b", "--baseline", "typo"]])
def test_a_mistyped_path_spoils_no_input(report, tmp_path, words):
    before = (tmp_path / "jobs/a/results.json").read_bytes()
    status, output = report(*words, "--out", "jobs/a")
    assert (status, "can't read typo" in output) == (2, True)
    assert (tmp_path / "jobs/a/results.json").read_bytes() == before


def test_logs_come_along_and_survive_rendering_in_place(report, tmp_path):
    logs = save(with_logs("logs/kubematrix-1"), tmp_path / "jobs/c") / "logs/kubematrix-1"
    logs.mkdir(parents=True)
    (logs / "kubelet.log").write_text("a line")
    (logs / "link.log").symlink_to(tmp_path / "jobs/a/results.json")
    (tmp_path / "out/logs/kubematrix-stale").mkdir(parents=True)
    for source in ("jobs", "out"):
        assert report(source, "--out", "out")[0] == 1
        assert [path.name for path in (tmp_path / "out/logs").rglob("*")] == ["kubematrix-1", "kubelet.log"]
        assert store.load(tmp_path / "out").clusters[0].logs == "logs/kubematrix-1"


@pytest.mark.parametrize("path", ["../a", "logs/../../a", "logs/linked", "logs/gone"])
def test_logs_are_taken_only_from_within_the_report(report, tmp_path, path):
    (save(with_logs(path), tmp_path / "jobs/c") / "logs").mkdir()
    (tmp_path / "jobs/c/logs/linked").symlink_to(tmp_path / "jobs/a")
    report("jobs/c", "--out", "out")
    assert store.load(tmp_path / "out").clusters[0].logs is None
    assert not (tmp_path / "out/logs").exists()


def test_the_baseline_may_be_the_report_that_is_replaced(report, tmp_path):
    save(run_of({"1.34.0": {"a/x": "fail"}}), tmp_path / "out")
    status, output = report("jobs", "--out", "out", "--baseline", "out")
    assert (status, "fixed: a/x on 1.34.3 was fail on 1.34.0, now present" in output) == (0, True)
    assert "**Fixed**\n\n- `a/x` on 1.34.3: was fail on 1.34.0" in (tmp_path / "out/matrix.md").read_text()


def test_an_output_that_cant_be_written_names_the_option(report):
    status, output = report("jobs", "--out", "jobs/a/results.json/out")
    assert (status, "Name another directory with --out" in output) == (2, True)


def test_a_terminal_that_has_only_ascii(tmp_path):
    save(run_of({"1.34.3": {"a/é": "present"}}), tmp_path / "job")
    done = kubematrix("report", "job", "--out=out", cwd=tmp_path, env={"PYTHONIOENCODING": "ascii"})
    assert (done.status, "a/?" in done.stdout) == (0, True), done


def test_a_column_that_lacks_a_behaviour_is_partial_in_the_terminal_too(report, tmp_path):
    save(run_of({"1.32.3": {"a/x": "absent", "a/y": "absent"}}), tmp_path / "jobs/c")
    assert "1.32.3 on native: 2 pass\n1.33.4 on native: 1 pass (partial)\n" in report("jobs", "--out", "out")[1]
