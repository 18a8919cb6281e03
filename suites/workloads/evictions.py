"""Evictions, and the budgets that hold them back."""

from kubematrix.testing import ObjectsWith, dig

from ..scheduling.spreading import EMPTY
from .reported import UNSCHEDULED, report

EMPTY_SELECTOR = ObjectsWith("spec.selector", EMPTY, kind="PodDisruptionBudget")


def running_pod(cluster, namespace, name, *, ready=True):
    namespace.create(namespace.pod(name, labels={"app": name}, **UNSCHEDULED))
    report(cluster, namespace, name, ready=ready)


def budget(name, **spec):
    """It wants one healthy pod, by default among those with the label app=NAME."""
    spec = {"minAvailable": 1, "selector": {"matchLabels": {"app": name}}, **spec}
    return {"kind": "PodDisruptionBudget", "metadata": {"name": name}, "spec": spec}


def wait_counted(namespace, name, *, healthy):
    def has_counted(one):
        return [dig(one, f"status.{field}", 0) for field in ("expectedPods", "currentHealthy")] == [1, healthy]

    namespace.wait("PodDisruptionBudget", name, has_counted, "to count its pod")


def pods_counted(namespace, manifest):
    name = namespace.create(manifest)["metadata"]["name"]
    seen = namespace.wait("PodDisruptionBudget", name, lambda one: dig(one, "status.observedGeneration"), "to count")
    return seen["status"]["expectedPods"]


def is_evicted(namespace, pod):
    """False if a budget forbids it."""
    served = namespace.api.get("/api/v1").require()["resources"]
    (version,) = (one["version"] for one in served if one["name"] == "pods/eviction")
    eviction = {"apiVersion": f"policy/{version}", "kind": "Eviction", "metadata": {"name": pod}}
    reply = namespace.api.request("POST", namespace.path("Pod", pod, "eviction"), eviction)
    assert reply.ok or (reply.status == 429 and "disruption budget" in reply.message), reply
    left = namespace.find("Pod", pod)
    assert reply.ok == (not left or "deletionTimestamp" in left["metadata"]), f"{reply}, but the pod is {left}"
    return reply.ok
