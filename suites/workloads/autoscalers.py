"""HorizontalPodAutoscalers, each over a Deployment whose pods never run. The controller looks every 15 s."""

from kubematrix.parts.metrics_api import EXTERNAL_METRIC
from kubematrix.testing import condition, dig, has_condition

from .reported import unscheduled, wait_status

CPU = {"type": "Resource", "resource": {"name": "cpu", "target": {"type": "Utilization", "averageUtilization": 61}}}
ONE_POD_PER_HUNDRED = {
    "type": "External",
    "external": {"metric": {"name": EXTERNAL_METRIC}, "target": {"type": "AverageValue", "averageValue": "100"}},
}


def kind(namespace):
    """autoscaling/v1 has no conditions, and no metric but the CPU."""
    return next(filter(namespace.serves, (f"autoscaling/{one}/HorizontalPodAutoscaler" for one in ("v2", "v2beta2"))))


def autoscaler(namespace, name, metric, *, target=None, **spec):
    reference = {"apiVersion": "apps/v1", "kind": "Deployment", "name": target or name}
    return {
        "apiVersion": kind(namespace).rpartition("/")[0],
        "kind": "HorizontalPodAutoscaler",
        "metadata": {"name": name},
        "spec": {"scaleTargetRef": reference, "maxReplicas": 9, "metrics": [metric], **spec},
    }


def deploy(namespace, name, replicas, **options):
    namespace.create(unscheduled(namespace, "Deployment", name, {"replicas": replicas}, **options))
    wait_status(namespace, "Deployment", name, replicas=replicas)


def wait_activity(namespace, name):
    """The reason of its condition ScalingActive, once it has one."""
    seen = namespace.wait(kind(namespace), name, lambda one: condition(one, "ScalingActive"), "to be looked at")
    return condition(seen, "ScalingActive")["reason"]


def replicas_after_decision(namespace, name):
    """The Deployment's replicas, once its autoscaler has read the metric. It scales before it says so."""
    namespace.wait(kind(namespace), name, lambda one: has_condition(one, "ScalingActive"), "to read its metric")
    return dig(namespace.get("Deployment", name), "spec.replicas")
