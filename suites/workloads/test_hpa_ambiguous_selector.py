import pytest

from .autoscalers import CPU, autoscaler, deploy, wait_activity


@pytest.mark.behaviour(
    "workloads/hpa-ambiguous-selector",
    default="1.26",
    needs="controllers",
    breaking=True,
    remedy="Keep one autoscaler, with all the metrics, where several select the same pods: they all stop scaling.",
    docs="https://kubernetes.io/docs/tasks/run-application/horizontal-pod-autoscale/",
    seconds=32,
)
def test_hpa_ambiguous_selector(namespace, observed):
    """Two autoscalers of the same pods MUST both report AmbiguousSelector, where one alone goes on to its metrics."""
    deploy(namespace, "web", 1)
    namespace.create(autoscaler(namespace, "first", CPU, target="web"))
    assert wait_activity(namespace, "first") == "FailedGetResourceMetric"  # no pod runs
    namespace.create(autoscaler(namespace, "second", CPU, target="web"))
    if (reason := wait_activity(namespace, "second")) == "FailedGetResourceMetric":
        return observed.absent("the second goes on to its metrics too")
    assert reason == "AmbiguousSelector"
    namespace.until("the first to stop too", lambda: wait_activity(namespace, "first") == reason)
    return observed.present()
