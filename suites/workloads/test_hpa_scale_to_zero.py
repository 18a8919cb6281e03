import pytest

from kubematrix.parts.metrics_api import report_external

from .autoscalers import CPU, ONE_POD_PER_HUNDRED, autoscaler, deploy
from .reported import wait_status


@pytest.mark.behaviour(
    "workloads/hpa-scale-to-zero",
    gate="HPAScaleToZero",
    alpha="1.16",
    default="1.37",
    needs="controllers",
    docs="https://kep.k8s.io/2021",
    unverified="It has been present only with its gate turned on, as its release has not run.",
    seconds=35,
)
def test_hpa_scale_to_zero(cluster, namespace, observed):
    """With minReplicas 0, an autoscaler MUST take its target to zero and back as an external metric falls and rises.

    With the CPU as its only metric it must be refused, as nothing could wake the target.
    """
    spec = {"minReplicas": 0, "behavior": {"scaleDown": {"stabilizationWindowSeconds": 0}}}
    scaler = autoscaler(namespace, "web", ONE_POD_PER_HUNDRED, **spec)
    trial = namespace.try_create(scaler, dry_run=True)
    if trial.refused("spec.minReplicas", "greater than or equal to 1"):
        return observed.absent("minReplicas must be at least 1")
    trial.require()
    by_cpu = namespace.try_create(autoscaler(namespace, "cpu", CPU, **spec), dry_run=True)
    assert by_cpu.refused("spec.metrics"), by_cpu
    observed.present_so_far("cluster-changes")

    report_external(cluster, namespace, "0")
    deploy(namespace, "web", 1)
    namespace.create(scaler)
    window = 300 if trial.dropped("spec.behavior") else 0
    namespace.wait("Deployment", "web", lambda one: one["spec"]["replicas"] == 0, "to be at zero", seconds=window + 90)
    wait_status(namespace, "Deployment", "web", replicas=0)
    report_external(cluster, namespace, "300")
    woken = namespace.wait("Deployment", "web", lambda one: one["spec"]["replicas"], "to come back")
    assert woken["spec"]["replicas"] == 3
    return observed.present()
