"""The log and the metrics of a Job controller that has an API server to itself."""

from contextlib import contextmanager

import pytest

from kubematrix.parts.own_components import own_apiserver
from kubematrix.parts.own_programs import Programs
from kubematrix.testing import has_condition, metric_samples

from .controllers import MANAGER, no_plain_port
from .kubeadm import PROGRAMS_ONLY

JOBS = "/apis/batch/v1/namespaces/kube-system/jobs"
OLD, NEW = ("job_sync_total", "job_finished_total"), ("job_syncs_total", "jobs_finished_total")


@contextmanager
def finished_job(cluster):
    """The controller manager and its port, once it has finished a Job that needs no pod."""
    pod = {"restartPolicy": "Never", "containers": [{"name": "main", "image": cluster.image}]}
    job = {"metadata": {"name": "nothing"}, "spec": {"completions": 0, "template": {"spec": pod}}}
    with own_apiserver(cluster, {}) as server, Programs(cluster) as programs:
        port = programs.port()
        flags = {
            "kubeconfig": server.kubeconfig,
            "controllers": "job",
            "v": "2",
            "leader-elect": "false",
            "bind-address": "127.0.0.1",
            "secure-port": port,
            "authorization-always-allow-paths": "/healthz,/metrics",
        }
        programs.start_release(MANAGER, flags | no_plain_port(cluster))
        server.admin.request("POST", JOBS, job).require()
        programs.wait(
            "the Job to finish", lambda: has_condition(server.admin.quiet.get(f"{JOBS}/nothing").body, "Complete")
        )
        yield programs, port


@pytest.mark.behaviour(
    "components/contextual-logging",
    gate="ContextualLogging",
    alpha="1.28",
    default="1.30",
    docs=["https://kubernetes.io/docs/concepts/cluster-administration/system-logs/", "https://kep.k8s.io/3077"],
    breaking=True,
    remedy="Let log parsers take keys that they don't know, such as logger.",
    seconds=10,
    **PROGRAMS_ONLY,
)
def test_contextual_logging(cluster, observed):
    """The controller manager MUST name the controller, in the key `logger`, where it logs that a Job is queued.

    The gate dates from 1.24, but the Job controller makes use of it only from 1.28. From 1.35 only a controller's event
    handlers log with that key, and no longer its workers.
    """
    with finished_job(cluster) as (programs, _):
        lines = [line for line in programs.log(MANAGER).splitlines() if " job_controller.go:" in line]
    observed.note("the controller's lines", "\n".join(lines))
    assert any("Starting job controller" in line for line in lines), lines
    if not any(" logger=" in line for line in lines):
        return observed.absent("none of the controller's lines has the key")
    queued = [line for line in lines if "enqueueing job" in line]
    assert queued and all('logger="job-controller"' in line for line in queued), lines
    return observed.present()


@pytest.mark.behaviour(
    "components/job-metrics-renamed",
    default="1.26",
    docs="https://kubernetes.io/docs/reference/instrumentation/metrics/",
    breaking=True,
    remedy="Query job_controller_job_syncs_total and job_controller_jobs_finished_total.",
    seconds=10,
    **PROGRAMS_ONLY,
)
def test_job_metrics_renamed(cluster, observed):
    """A finished Job MUST be counted in job_syncs_total and jobs_finished_total, and under neither's old name."""
    with finished_job(cluster) as (programs, port):

        def totals():
            page = programs.get(port, "/metrics", tls=True)
            assert page and page.status == 200, page
            series = {name: metric_samples(page.text, f"job_controller_{name}") for name in (*OLD, *NEW)}
            queue = metric_samples(page.text, "workqueue_work_duration_seconds_count")
            series["worked"] = [sample for sample in queue if sample.labels["name"] == "job"]
            return {name: sum(sample.value for sample in samples) for name, samples in series.items() if samples}

        # The queue counts a turn when it is over, and the second is for the Job's own change of status.
        counted = cluster.until(
            "the controller to be done", totals, lambda found: found.get("worked", 0) >= 2, judged=False
        )

    del counted["worked"]
    if set(counted) in (set(), set(OLD)):
        return observed.absent("it has the old names only" if counted else "it has no metrics of its own")
    assert set(counted) == set(NEW) and counted["jobs_finished_total"] == 1 <= counted["job_syncs_total"], counted
    return observed.present()
