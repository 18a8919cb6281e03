"""Pods that no scheduler takes, whose status the test writes in a kubelet's place. Controllers can't tell."""

from contextlib import contextmanager
from datetime import datetime, timedelta

from kubematrix.testing import dig

from ..samples import workload

UNSCHEDULED = {"schedulerName": "kubematrix-nobody"}


def instant(text):
    return datetime.strptime(text, "%Y-%m-%dT%H:%M:%S%z")


def stamp(moment):
    return moment.strftime("%Y-%m-%dT%H:%M:%SZ")


def server_time(namespace):
    """The cluster's clock need not agree with ours."""
    trial = namespace.try_create("configmap.yaml", dry_run=True, name="clock", data={})
    return instant(trial.require()["metadata"]["creationTimestamp"])


def unscheduled(namespace, kind, name, spec=None, **options):
    """The manifest of a workload whose pods have the label app=NAME. `options` are for its pods."""
    made = workload(kind, spec, **UNSCHEDULED, **options)(namespace, name)
    made["spec"]["template"]["metadata"]["labels"] = {"app": name}
    if kind != "Job":
        made["spec"]["selector"] = {"matchLabels": {"app": name}}
    return made


def name_of(thing):
    return thing["metadata"]["name"]


def live_pods(namespace, app):
    return [pod for pod in namespace.list("Pod", labels={"app": app}) if not dig(pod, "metadata.deletionTimestamp")]


def wait_pods(namespace, app, count):
    return namespace.until(f"{count} pods of {app}", lambda: live_pods(namespace, app), lambda pods: len(pods) == count)


def wait_status(namespace, kind, name, **counts):
    """A count that is left out is 0."""

    def has_them(thing):
        return all(dig(thing, f"status.{field}", 0) == count for field, count in counts.items())

    return namespace.wait(kind, name, has_them, f"to count {counts}")


def report(cluster, namespace, pod, *, ready=True, since=None, **status):
    """Says that the pod runs, unless `status` has another phase."""
    cluster.stand_in("the pods' status")
    entry = {"type": "Ready", "status": str(ready), "lastTransitionTime": stamp(since or server_time(namespace))}
    status = {"phase": "Running", "conditions": [entry], **status}
    namespace.patch("Pod", pod, {"status": status}, subresource="status", style="strategic")


def survivor_of_scale_down(cluster, namespace, name, ages, annotations=({}, {})):
    """Which of a ReplicaSet's two pods stays, 0 or 1 in the order of their UIDs. `ages` are their seconds ready."""
    namespace.create(unscheduled(namespace, "ReplicaSet", name, {"replicas": 2}))
    pods = [name_of(pod) for pod in sorted(wait_pods(namespace, name, 2), key=lambda pod: pod["metadata"]["uid"])]
    now = server_time(namespace)
    for pod, age, own in zip(pods, ages, annotations, strict=True):
        namespace.patch("Pod", pod, {"metadata": {"annotations": own}})
        report(cluster, namespace, pod, since=now - timedelta(seconds=age))
    wait_status(namespace, "ReplicaSet", name, readyReplicas=2)
    namespace.patch("ReplicaSet", name, {"spec": {"replicas": 1}})
    return pods.index(name_of(*wait_pods(namespace, name, 1)))


@contextmanager
def held(namespace, *pods):
    """A finalizer keeps these pods readable after their deletion."""
    try:
        for pod in pods:
            namespace.patch("Pod", pod, {"metadata": {"finalizers": ["kubematrix.test/held"]}})
        yield
    finally:
        for pod in pods:
            namespace.try_patch("Pod", pod, {"metadata": {"finalizers": None}})
