import pytest

from kubematrix.parts.metrics_api import report_external

from .autoscalers import ONE_POD_PER_HUNDRED, autoscaler, deploy, replicas_after_decision


@pytest.mark.behaviour(
    "workloads/hpa-tolerance",
    gate="HPAConfigurableTolerance",
    alpha="1.33",
    default="1.35",
    stable="1.37",
    needs="controllers",
    docs="https://kep.k8s.io/4951",
    seconds=20,
)
def test_hpa_tolerance(cluster, namespace, observed):
    """At 105% of its target, an autoscaler MUST scale up with a tolerance of 0.04, and not with one of 0.06.

    The cluster's own tolerance, 0.1 by default, would treat both alike.
    """
    scalers = {
        name: autoscaler(namespace, name, ONE_POD_PER_HUNDRED, behavior={"scaleUp": {"tolerance": tolerance}})
        for name, tolerance in (("eager", "0.04"), ("calm", "0.06"))
    }
    trial = namespace.try_create(scalers["eager"], dry_run=True)
    if trial.dropped("spec.behavior.scaleUp.tolerance"):
        return observed.absent("the field is dropped")
    trial.require()
    observed.present_so_far("cluster-changes")
    report_external(cluster, namespace, "210")
    for name, scaler in scalers.items():
        deploy(namespace, name, 2)
        namespace.create(scaler)
    assert {name: replicas_after_decision(namespace, name) for name in scalers} == {"eager": 3, "calm": 2}
    return observed.present()
