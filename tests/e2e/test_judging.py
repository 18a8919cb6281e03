"""Every way in which a test can end, on a real control plane, with workers and without."""

import pytest

from tests.support.product import run_pytest

pytestmark = [pytest.mark.real, pytest.mark.usefixtures("cache")]

TESTS = """
import os, signal, time
import pytest

def row(name, **fields):
    return pytest.mark.behaviour(f"own/{name}", needs=fields.pop("needs", []), **fields)

def sees_service_cidr(cluster, observed):
    review = {"kind": "SelfSubjectAccessReview", "spec": {"resourceAttributes": {"verb": "get"}}}
    assert cluster.create(review)["status"]["allowed"]
    observed.present() if cluster.serves("ServiceCIDR") else observed.absent()

@row("right", default="1.33")
def test_right(cluster, observed): sees_service_cidr(cluster, observed)

@row("wrong-timeline", default="1.35")
def test_wrong(cluster, observed): sees_service_cidr(cluster, observed)

@row("silent")
def test_silent(observed): pass

@row("neither")
def test_neither(namespace, observed):
    namespace.create({"kind": "Secret", "metadata": {"name": "s"}, "stringData": {"k": os.environ["PRIVATE"]}})
    assert namespace.get("Secret", "s")["data"] == {"k": os.environ["PRIVATE"]}

@row("listed")
def test_listed(cluster): assert False, "stuck"

@row("fixed")
def test_fixed(cluster): pass

@row("crash")
def test_crash(cluster): raise OSError("no fault of the cluster's")

@row("missing-field")
def test_missing_field(cluster): cluster.get("Namespace", "default")["status"]["missing"]

@row("never")
def test_never(namespace): namespace.wait("ConfigMap", "never", seconds=0.1)

@row("gateway-timeout")
def test_gateway_timeout(namespace):
    from dataclasses import replace
    replace(namespace.try_create({"kind": "ConfigMap", "metadata": {"name": "a"}}), status=504).require()

@row("late-prerequisite")
def test_late_prerequisite(namespace): namespace.wait("ConfigMap", "never", seconds=0.1, judged=False)

@row("starved-runtime")
def test_starved_runtime(namespace):
    pod = {"kind": "Pod", "name": "a", "namespace": namespace.name}
    said = "Error: failed to create containerd task: runc create failed: unable to freeze: unknown"
    event = {"metadata": {"name": "a"}, "involvedObject": pod, "reason": "Failed", "message": said}
    namespace.create({"apiVersion": "v1", "kind": "Event", **event})
    assert False, "the pod ended"

@row("lacking", needs=["kubeadm"])
def test_lacking(cluster): pass

@row("too-soon", default="1.35")
def test_too_soon(observed): observed.present_so_far("windows")

@row("skipped")
def test_skipped(cluster): pytest.skip("not today")

@row("endless")
def test_endless(cluster):
    signal.raise_signal(signal.SIGALRM) if signal.alarm(0) else pytest.fail("no deadline is set")

def test_without_cluster(): pass
"""
KNOWN = "- {behaviour: own/listed, versions: 1.34, symptom: stuck, reason: Ours.}\n"
KNOWN += "- {behaviour: own/fixed, versions: all, reason: Ours.}\n"
OUTCOMES = {
    "right": "present",
    "wrong-timeline": "fail",
    "silent": "error",
    "neither": "fail",
    "listed": "known",
    "fixed": "present",
    "crash": "error",
    "missing-field": "fail",
    "never": "fail",
    "gateway-timeout": "error",
    "late-prerequisite": "error",
    "starved-runtime": "error",
    "lacking": "not-run",
    "too-soon": "fail",
    "skipped": "not-run",
    "endless": "error",
}


@pytest.fixture
def project(tmp_path):
    (tmp_path / "test_own.py").write_text(TESTS)
    (tmp_path / "known.yaml").write_text(KNOWN)

    def run(*arguments):
        options = ["--k8s-version=1.34", "--k8s-known=known.yaml", "--junitxml=junit.xml"]
        return run_pytest(*options, *arguments, cwd=tmp_path, env={"PRIVATE": "hunter2-value"})

    return run


@pytest.mark.parametrize("workers", ["-n0", "-n2"])
def test_the_outcomes_and_pytests_own_count_agree(project, tmp_path, workers):
    run = project(workers)
    assert run.cells == {(f"own/{name}", "1.34"): outcome for name, outcome in OUTCOMES.items()}, run
    assert run.status == 1
    assert "11 failed, 3 passed, 2 skipped, 1 xfailed" in run.stdout
    assert "stale known failure: known.yaml:2 lists own/fixed" in run.stdout
    assert [cluster["nodes"] for cluster in run.results["clusters"]] == [0]
    outputs = [run.output, *(path.read_text() for path in [tmp_path / "junit.xml", *tmp_path.glob("reports/*.*")])]
    assert not [text for text in outputs if "hunter2-value" in text or "aHVudGVyMi12YWx1ZQ" in text]


def test_x_stops_early_and_lf_runs_what_failed(project):
    stopped = project("-x", "-n0")
    assert (stopped.status, stopped.results["complete"]) == (1, False), stopped
    assert stopped.cells["own/right", "1.34"] == "present", str(stopped)
    again = project("--lf", "-n2")
    assert again.cells == {("own/wrong-timeline", "1.34"): "fail"}, again


def test_known_and_not_run_fail_only_a_strict_run(project):
    assert project("-k", "listed or lacking", "-n0").status == 0
    assert project("-k", "right or listed", "-n0", "--k8s-strict").status == 1


@pytest.mark.parametrize("selection", ["lacking", "without_cluster"])
def test_a_run_in_which_no_behaviour_ran_is_not_green(project, selection):
    run = project("-k", selection, "-n0")
    assert (run.status, run.results["clusters"]) == (1, []), run
    assert "no behaviour ran" in run.stdout
