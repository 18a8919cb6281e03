import pytest

from kubematrix.parts.metrics_api import report_usage

from .autoscalers import autoscaler, deploy, replicas_after_decision
from .reported import name_of, report, wait_pods

HALF = {"name": "memory", "target": {"type": "Utilization", "averageUtilization": 50}}
METRICS = {
    "by-container": {"type": "ContainerResource", "containerResource": HALF | {"container": "busy"}},
    "by-pod": {"type": "Resource", "resource": HALF},
}
# The busy container uses all of its request, and the pod half of its total.
REQUESTED, USED = {"busy": "10Mi", "large": "90Mi"}, {"busy": "10Mi", "large": "40Mi"}


@pytest.mark.behaviour(
    "workloads/hpa-container-metrics",
    gate="HPAContainerMetrics",
    alpha="1.20",
    default="1.27",
    stable="1.30",
    needs="controllers",
    docs="https://kep.k8s.io/1610",
    seconds=20,
)
def test_hpa_container_metrics(cluster, namespace, observed):
    """A ContainerResource metric MUST scale by that container's usage, where the pod's total would change nothing."""
    trial = namespace.try_create(autoscaler(namespace, "trial", METRICS["by-container"]), dry_run=True)
    if trial.refused("spec.metrics[0].containerResource", "must populate") or trial.refused(
        "spec.metrics[0].type", "Unsupported value"
    ):
        return observed.absent(trial.message)
    trial.require()
    observed.present_so_far("cluster-changes")

    plain = namespace.pod("plain")["spec"]["containers"][0]
    containers = [plain | {"name": name, "resources": {"requests": {"memory": one}}} for name, one in REQUESTED.items()]
    for name, metric in METRICS.items():
        deploy(namespace, name, 1, containers=containers)
        pod = name_of(*wait_pods(namespace, name, 1))
        report(cluster, namespace, pod)
        report_usage(cluster, namespace, pod, {container: {"memory": used} for container, used in USED.items()})
        namespace.create(autoscaler(namespace, name, metric))
    assert {name: replicas_after_decision(namespace, name) for name in METRICS} == {"by-container": 2, "by-pod": 1}
    return observed.present()
