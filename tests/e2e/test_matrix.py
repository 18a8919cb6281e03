"""The main job, on real clusters."""

import json
from xml.etree import ElementTree

import jsonschema
import pytest

from kubematrix.report import store
from tests.support import host
from tests.support.product import ROOT, SIX, kubematrix, needs_node, run_pytest

pytestmark = [pytest.mark.real, needs_node, pytest.mark.usefixtures("cache")]
FIRST_PRESENT = dict(zip(SIX.split(","), [19, 18, 33, 33, 29, 30], strict=True))


def test_each_behaviour_is_absent_exactly_before_its_change(tmp_path, cache):
    before = host.settings()
    minors = [18, 29, 32, 34]
    versions = ",".join(f"1.{minor}" for minor in minors)
    options = [f"--k8s-report={tmp_path}/reports", f"--junitxml={tmp_path}/junit.xml", "--k8s-strict"]
    run = run_pytest("--k8s-version", versions, "--k8s-behaviour", SIX, *options, cwd=ROOT)
    run.folder = tmp_path
    assert run.status == 0, run
    assert run.cells == {
        (behaviour, f"1.{minor}"): "present" if minor >= first else "absent"
        for behaviour, first in FIRST_PRESENT.items()
        for minor in minors
    }
    assert len(run.results["clusters"]) == len(minors)
    assert all(cell["evidence"] for cell in run.results["results"])
    jsonschema.validate(run.results, json.loads((ROOT / "docs/results.schema.json").read_text()))
    assert "workloads/sleep-hook" in (tmp_path / "reports/index.html").read_text()
    assert len(ElementTree.parse(tmp_path / "junit.xml").findall(".//testcase")) == 24
    host.assert_nothing_left(cache, [cluster["name"] for cluster in run.results["clusters"]])
    assert host.settings() == before


def test_a_gate_turned_off_is_expected_and_observed_absent(tmp_path):
    gates = "--k8s-feature-gates=PodLifecycleSleepAction=false"
    run = kubematrix("run", "--k8s-version=1.31", "--k8s-behaviour=workloads/sleep-hook", gates, "-n0", cwd=tmp_path)
    assert (run.status, run.cells) == (0, {("workloads/sleep-hook", "1.31"): "absent"}), run
    assert "silently dropped" in run.results["results"][0]["evidence"][-1]["title"]


def test_a_tests_own_api_server_gets_the_api_that_a_gate_of_the_run_needs(tmp_path):
    gates = "--k8s-feature-gates=MutatingAdmissionPolicy=true"
    run = kubematrix("run", "--k8s-version=1.34", "--k8s-behaviour=api/watch-list-client", gates, "-n0", cwd=tmp_path)
    assert (run.status, list(run.cells)) == (0, [("api/watch-list-client", "1.34")]), run


def test_a_controller_switched_off_fails_the_cell(tmp_path):
    flag = "--k8s-component-flag=controller-manager:controllers=*,-endpointslice"
    run = kubematrix(
        "run", "--k8s-version=1.34", "--k8s-behaviour=networking/endpoint-slices", flag, "-n0", cwd=tmp_path
    )
    assert (run.status, run.cells) == (1, {("networking/endpoint-slices", "1.34"): "fail"}), run
    (cluster,) = store.load(tmp_path / "reports").clusters
    assert (tmp_path / "reports" / cluster.logs / "controller-manager.log").stat().st_size


def test_an_older_kubelet_lowers_the_expectation(tmp_path):
    versions = ["--k8s-version=1.32", "--k8s-node-version=1.29"]
    run = kubematrix("run", *versions, "--k8s-behaviour=workloads/sleep-hook", "-n0", cwd=tmp_path)
    assert (run.status, run.cells) == (0, {("workloads/sleep-hook", "1.32"): "absent"}), run


@pytest.mark.parametrize(
    ("gate", "says"),
    [("WatchLst=true", "Did you mean WatchList?"), ("JobPodReplacementPolicy=false", "is locked to true")],
)
def test_a_gate_that_cannot_be_set_is_refused_before_any_cluster(tmp_path, gate, says):
    run = kubematrix("run", "--k8s-version=1.34", f"--k8s-feature-gates={gate}", cwd=tmp_path)
    assert (run.status, list((tmp_path / "reports").iterdir())) == (4, []), run
    assert says in run.stderr


def test_a_failed_start_is_one_error_with_the_log_and_other_versions_go_on(tmp_path):
    only_on_new = "--k8s-component-flag=apiserver:emulated-version=1.34"
    behaviours = "--k8s-behaviour=config/immutable-configmap,networking/relaxed-dns-search"
    run = kubematrix("run", "--k8s-version=1.29,1.34", only_on_new, behaviours, "-n2", cwd=tmp_path)
    assert run.status == 1
    assert sorted(run.cells.values()) == ["error", "error", "present", "present"], run
    assert run.output.count("unknown flag: --emulated-version") == 1, run
    assert len(run.results["clusters"]) == 2


def test_a_sample_of_the_tables_on_both_sides(tmp_path):
    rows = ["api/flowcontrol-v1beta3-removed", "components/gates-retired-1-33", "cloud/apiserver-cloud-flags-removed"]
    rows += ["workloads/statefulset-service-name", "auth/mountable-secrets-warning"]
    options = [f"--k8s-behaviour={','.join(rows)},config/immutable-secret", "--k8s-changed=1.31..1.34", "-n0"]
    run = kubematrix("run", "--k8s-version=1.31,1.34", *options, cwd=tmp_path)
    assert run.status == 0, run
    assert run.cells == {
        (row, minor): side for row in rows for minor, side in (("1.31", "absent"), ("1.34", "present"))
    }
