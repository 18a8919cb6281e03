"""One run of tests/inputs/habits on a real cluster, beside other plugins, from a cache with an awkward path."""

import json
import re
import shutil
import sys

import pytest

from kubematrix.files import cache_folder
from tests.support import host
from tests.support.product import ROOT, needs_node, run

pytestmark = [pytest.mark.real, needs_node]


@pytest.fixture(scope="module")
def done(tmp_path_factory):
    folder = tmp_path_factory.mktemp("habits")
    project = shutil.copytree(ROOT / "tests/inputs/habits", folder / "project")
    cache = host.private_cache(folder / "a cache:here")
    command = [sys.executable, "-m", "pytest", "-pno:hypothesispytest", "--k8s-version=1.34", "--k8s-backend=native"]
    # With no -n, as pytest-cov must learn of the workers that we add.
    command += ["--maxprocesses=2", "--cov=shop", "--cov-report=json"]
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("KUBEMATRIX_CACHE", str(cache))
        finished = run(command, project, stdin="p answer * 7\ncontinue\n")
        cache_folder().unlink()
    host.assert_nothing_left(cache, seconds=30)
    return finished


def cell(done, name):
    (found,) = [one for one in done.results["results"] if f"::test_{name}" in one["behaviour"]]
    return found


def test_each_test_is_a_row_with_the_cell_that_its_name_says(done):
    got = {one["behaviour"]: one["outcome"] for one in done.results["results"]}
    wanted = {row: re.search(r"_(pass|fail|known|not_run|error)(\[\w+\])?$", row)[1].replace("_", "-") for row in got}
    assert (got, len(got), done.results["problems"], done.status) == (wanted, 22, [], 1), done.output


def test_coverage_counts_what_the_workers_ran(done):
    assert "2 workers" in done.stdout
    assert json.loads((done.folder / "coverage.json").read_text())["files"]["shop.py"]["missing_lines"] == []


def test_a_cell_says_that_it_took_a_retry(done):
    assert cell(done, "second_try")["reason"].startswith("This was try 2. The first ended as fail: the first time")
    assert "This was try 2" in cell(done, "every_try")["reason"]
    assert "try" not in cell(done, "no_retry")["reason"]


def test_a_workers_breakpoint_has_a_prompt(done):
    assert re.search(r"debugging sample_habits.py::test_breakpoint.*\(Pdb\) 42\n", done.stdout, re.DOTALL), done.output


def test_what_a_test_does_through_a_wider_fixture_is_its_evidence_without_the_fixtures_secrets(done):
    found = cell(done, "earlier_secret")
    assert "seen-in-the-evidence" in str(found["evidence"])
    assert "s3cr3t-of-the-session" not in str(done.results) + done.output
