"""Workloads whose pods carry their name and their template's version, and what a test needs to know of those pods."""

from dataclasses import dataclass, field

from kubematrix.testing import dig, has_condition

from .states import Watch

DOCS = "https://kubernetes.io/docs/concepts/workloads/controllers/"
RUNS_PODS = {"needs": ["controllers", "node"], "follows": "control-plane"}
"""For the marker."""
WATCHED = ("workload-controllers", "scheduler", "watches")
"""For the marker's `uses`."""
_GATE = "kubematrix.test/open"
GATED = {"readinessGates": [{"conditionType": _GATE}]}
"""Such a pod runs, but is ready only after `set_gate`. That costs the node less than a probe."""


@dataclass(frozen=True)
class Pod:
    name: str
    app: str
    version: str
    node: str
    phase: str
    ready: bool
    deleted: bool
    restarts: int
    uid: str = field(repr=False)

    @classmethod
    def of(cls, pod):
        deleted = bool(dig(pod, "metadata.deletionTimestamp"))
        return cls(
            name=pod["metadata"]["name"],
            app=dig(pod, "metadata.labels.app"),
            version=dig(pod, "metadata.labels.version"),
            node=dig(pod, "spec.nodeName"),
            phase=dig(pod, "status.phase"),
            ready=has_condition(pod, "Ready") and not deleted,
            deleted=deleted,
            restarts=dig(pod, "status.containerStatuses[0].restartCount", 0),
            uid=pod["metadata"]["uid"],
        )

    @property
    def ended(self):
        return self.phase in ("Succeeded", "Failed")


def watch_pods(namespace):
    return Watch(namespace, "Pod", Pod.of)


def having(pods, **wanted):
    return [pod for pod in pods if all(getattr(pod, key) == value for key, value in wanted.items())]


def are_just(pods, count, **wanted):
    """There are so many, and all are like this."""
    return len(pods) == len(having(pods, **wanted)) == count


def template(namespace, app, version="1", script=None, **options):
    spec = namespace.pod(app, script, **{"restartPolicy": "Always", **options})["spec"]
    return {"metadata": {"labels": {"app": app, "version": version}}, "spec": spec}


def controller(kind, pods, **spec):
    """The manifest of a workload with the template `pods`, named after their app."""
    name = pods["metadata"]["labels"]["app"]
    selector = {"app": name} if kind == "ReplicationController" else {"matchLabels": {"app": name}}
    own = {"serviceName": name} if kind == "StatefulSet" else {}
    return {"kind": kind, "metadata": {"name": name}, "spec": {"selector": selector, "template": pods, **own, **spec}}


def roll(namespace, kind, pods):
    """Gives the workload this template, and nothing of its former one."""
    change = [{"op": "replace", "path": "/spec/template", "value": pods}]
    namespace.patch(kind, pods["metadata"]["labels"]["app"], change, style="json")


def scale(namespace, kind, name, replicas):
    namespace.patch(kind, name, {"spec": {"replicas": replicas}})


def wait_status(namespace, kind, name, **counts):
    """Waits until the controller has acted on the latest spec, and reports these counts. It leaves out a 0."""

    def look():
        found = namespace.get(kind, name)
        return {"generation": found["metadata"]["generation"], **dig(found, "status", {})}

    def has_them(status):
        is_current = status.get("observedGeneration") == status["generation"]
        return is_current and all(status.get(key, 0) == count for key, count in counts.items())

    return namespace.until(f"the status of {kind} {name} to be current, with {counts}", look, has_them, seconds=60)


def set_gate(namespace, pod, is_open):
    status = {"conditions": [{"type": _GATE, "status": str(is_open)}]}
    namespace.patch("Pod", pod, {"status": status}, subresource="status", style="strategic")


def node_names(cluster, most):
    return [node["metadata"]["name"] for node in cluster.nodes()[:most]]


def on_nodes(*names):
    """A pod's options that allow it these nodes alone."""
    terms = [{"matchFields": [{"key": "metadata.name", "operator": "In", "values": [name]}]} for name in names]
    required = {"requiredDuringSchedulingIgnoredDuringExecution": {"nodeSelectorTerms": terms}}
    return {"affinity": {"nodeAffinity": required}}


def cover(pods, nodes, **wanted):
    """There is one on each of these nodes and no other, and all are like this."""
    return are_just(pods, len(nodes), **wanted) and {pod.node for pod in pods} == set(nodes)
