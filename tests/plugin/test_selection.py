"""Tags, shards, and what a run that selects nothing leaves. The clusters are stubs."""

import shutil

import pytest

from kubematrix.cli import main
from kubematrix.report import store

TAGGED = """
import pytest

@pytest.mark.behaviour("own/slow", needs=[], seconds=30, tags="Smoke")
def test_slow(cluster): pass

@pytest.mark.behaviour("own/breaks", needs=[], seconds=20, breaking=True)
def test_breaks(cluster): pass

@pytest.mark.behaviour("own/quick", needs=[], seconds=10)
def test_quick(cluster): pass

def test_plain(): pass
"""


def rows(run):
    return sorted({id.removeprefix("own/") for id, _ in run.cells})


def files_in(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_tags_add_up_and_a_glob_narrows_them(project, tmp_path):
    (tmp_path / "test_own.py").write_text(TAGGED)
    assert rows(project("-n0", "--k8s-tag=smoke,breaking")[0]) == ["breaks", "slow"]
    assert rows(project("-n0", "--k8s-tag=smoke", "--k8s-tag=breaking", "--k8s-behaviour=*/s*")[0]) == ["slow"]


def test_shards_are_green_only_all_together(project, tmp_path, monkeypatch, capsys):
    (tmp_path / "test_own.py").write_text(TAGGED)
    monkeypatch.chdir(tmp_path)

    def shard(name, *options):
        run, _ = project(*options)
        assert run.status == 0 and "This is only a part" in run.stdout, run
        shutil.copytree("reports", name)
        return rows(run), run.stdout.splitlines()[-1].strip("= ").partition(" passed")[0]

    assert shard("one", "--k8s-shard=1/2", "-n1") == (["slow"], "3")
    assert shard("two", "--k8s-shard=2/2", "-n0") == (["breaks", "quick"], "4")
    shard("other", "--k8s-shard=2/2", "-n0", "-k", "slow or quick")
    assert main(["report", "one", "two", "--out=whole"]) == 0
    assert (len(store.load(tmp_path / "whole").results), store.load(tmp_path / "whole").notes) == (6, [])
    assert main(["report", "whole"]) == 0
    assert "part" not in capsys.readouterr().out
    for parts, says in ([["one"], "1.33.1 on native lacks shard 2/2"], [["one", "other"], "not all cut from the same"]):
        assert main(["report", *parts, "--out=lost"]) == 1
        assert says in capsys.readouterr().out
        assert "incomplete" in (tmp_path / "lost/badge.svg").read_text()
    assert main(["diff", "one"]) == 2
    assert (main(["report", "one", "--out=first"]), main(["report", "first", "two"])) == (1, 0)


def test_a_mistyped_command_leaves_the_last_report(project, tmp_path):
    assert project("-n0")[0].status == 0
    (tmp_path / "reports/logs/kubematrix-1").mkdir(parents=True)
    (tmp_path / "reports/logs/kubematrix-1/etcd.log").write_text("a line")
    before = files_in(tmp_path / "reports")
    typos = ["--k8s-version=1.3x", "--k8s-backend=nativ", "--k8s-tag=cor -n1", "--k8s-behaviour=onw/* -n0"]
    for typo in [*typos, "--k8s-shard=3/3 -n0", "tset_own.py -n0", "tset_own.py -n1", "-k onw -n1"]:
        run, _ = project(*typo.split())
        assert run.status in (4, 5) and "Traceback" not in run.output, run
        assert files_in(tmp_path / "reports") == before, run
    (tmp_path / "test_own.py").write_text("import no_such_module")
    assert "could not be collected" in project("-n0")[0].results["problems"][0]
    assert {path.name for path in files_in(tmp_path / "reports")} == {
        "results.json",
        "index.html",
        "matrix.md",
        "badge.svg",
    }


@pytest.mark.parametrize(
    ("fault", "stays"),
    [
        ("def pytest_sessionstart(): raise OSError", False),
        ("NativeBackend.resolve = Mock(side_effect=errors.Unavailable('the network is down'))", False),
        ("NativeBackend.resolve = Mock(side_effect=errors.NoSuchRelease('there is no such release'))", True),
    ],
)
def test_only_a_typo_brings_the_last_report_back(project, tmp_path, fault, stays):
    assert project("-n0")[0].status == 0
    with (tmp_path / "conftest.py").open("a") as conftest:
        conftest.write(f"from kubematrix.model import errors\n{fault}\n")
    run, _ = project("-n0")
    assert (run.status != 0, run.results["complete"]) == (True, stays), run
    assert not list((tmp_path / "reports").glob(".*"))


CHANGES = """
import pytest

@pytest.mark.behaviour("own/arrives", needs=[], default="1.34", gate="G", alpha="1.30", seconds=400)
def test_arrives(cluster, observed): observed.present() if cluster.version.at_least("1.34") else observed.absent()

@pytest.mark.behaviour("own/old", needs=[], default="1.33")
def test_old(cluster): pass
"""


def test_changed_takes_what_should_differ_and_a_long_run_says_so(project, tmp_path):
    (tmp_path / "test_own.py").write_text(CHANGES)
    run, _ = project("-n1", "--k8s-changed=1.33..1.34")
    assert (run.status, rows(run)) == (0, ["arrives"]), run
    assert "2 tests will take about 7 minutes. To run fewer: --k8s-changed" in run.stdout
    for span, says in (("1.34..1.35", "Widen the range"), ("1.34", "Write two versions"), ("1.34..1.33", "backwards")):
        assert says in project("-n0", f"--k8s-changed={span}")[0].stderr
