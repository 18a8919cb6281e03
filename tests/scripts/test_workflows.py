"""The CI workflows, and the scripts that are their steps. The tests of kind run nightly-test for real."""

import json
import os
import re
import sys

import pytest
import yaml

from kubematrix.binaries import tools
from tests.report.samples import run_of, save
from tests.support.product import ROOT, run

WORKFLOWS = sorted((ROOT / ".github/workflows").glob("*.yml"))


@pytest.fixture
def script(tmp_path):
    env = {"KUBEMATRIX_VENV": sys.prefix, "GITHUB_STEP_SUMMARY": str(tmp_path / "summary.md")}
    return lambda name, *arguments, **more: run([ROOT / "scripts/ci" / name, *arguments], tmp_path, env | more)


@pytest.fixture
def night(script, tmp_path):
    """Reports on these jobs' results. Returns the exit status and the job's summary."""

    def report(day, **words):
        (tmp_path / "summary.md").write_text("")
        for name, word in words.items():
            version = {"old": "1.33.4", "new": "1.34.3"}[name]
            save(run_of({version: {"a/b": word}}, backend="kind", day=day), tmp_path / f"results-{day}" / version)
        done = script("nightly-report", "1.33,1.34", f"results-{day}", "site", "history")
        return done.status, (tmp_path / "summary.md").read_text()

    return report


@pytest.mark.real
def test_actionlint_accepts_the_workflows():
    assert [path.stem for path in WORKFLOWS] == ["nightly", "pull-request"]
    done = run([tools.from_conda("actionlint", "actionlint", "1.7.12"), *WORKFLOWS], ROOT)
    assert done.status == 0, done


def test_every_script_that_a_workflow_runs_is_there():
    text = "".join(path.read_text() for path in WORKFLOWS)
    names = set(re.findall(r"scripts/[\w/-]*\w|\.ci/run", text))
    names |= {f"scripts/dev/{name}" for name in re.search(r"script: \[(.*)\]", text)[1].split(", ")}
    assert [name for name in names if not os.access(ROOT / name, os.X_OK)] == []


def test_the_nightly_runs_every_shard():
    job = yaml.safe_load(WORKFLOWS[0].read_text())["jobs"]["test"]
    count = int(re.search(r"--k8s-shard \"\$SHARD/(\d+)", str(job["steps"]))[1])
    assert job["strategy"]["matrix"]["shard"] == list(range(1, count + 1))


def test_the_plan_has_one_job_for_each_version(script):
    assert script("nightly-plan", "1.29..1.31,1.30").stdout == (
        'versions=["1.29", "1.30", "1.31"]\nexpected=1.29,1.30,1.31\n'
    )
    assert len(json.loads(script("nightly-plan", "").stdout.partition("\n")[0].removeprefix("versions="))) >= 3
    refused = script("nightly-plan", "1.34\nexpected=$(id)")
    assert (refused.status, refused.stdout) == (1, "")
    assert "is not a Kubernetes version" in refused.stderr


def test_each_night_is_compared_with_the_one_before(night, tmp_path):
    status, summary = night(1, old="present", new="present")
    assert (status, "1.33.4" in summary, "1.34.3" in summary) == (0, True, True)
    assert (tmp_path / "site/index.html").exists()
    status, summary = night(2, old="present", new="fail")
    assert (status, "newly failing" in summary.lower()) == (1, True)
    status, summary = night(3, old="present", new="present")
    assert (status, "fixed" in summary.lower(), "newly failing" in summary.lower()) == (0, True, False)


@pytest.mark.parametrize("jobs", [{"old": "present"}, {}])
def test_a_job_that_left_nothing_is_red(night, jobs):
    status, summary = night(1, **jobs)
    assert status != 0
    assert "1.34 was expected" in summary.replace("\\", "")


def test_a_broken_baseline_costs_only_the_comparison(night, tmp_path):
    (tmp_path / "history").mkdir()
    (tmp_path / "history/results.json").write_text('{"format": 1, "comp')
    assert night(1, old="present", new="present")[0] == 0
    assert json.loads((tmp_path / "history/results.json").read_text())["complete"]


@pytest.mark.skipif(os.geteuid() != 0, reason="it would ask sudo for a password")
def test_the_cache_is_roots_only_while_the_command_runs(script, tmp_path):
    (tmp_path / "cache").mkdir()
    os.chown(tmp_path / "cache", 1234, 1234)
    env = {"KUBEMATRIX_CACHE": str(tmp_path / "cache"), "SUDO_UID": "1234", "SUDO_GID": "1234"}
    done = script("as-root", "sh", "-c", "stat -c %u cache; touch cache/new; exit 3", **env)
    assert (done.status, done.stdout, (tmp_path / "cache/new").stat().st_uid) == (3, "0\n", 1234)
