"""Turns two snapshots into findings."""

import json
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from kubematrix.client.reply import Object, dig
from kubematrix.upgrade.findings import Finding
from kubematrix.upgrade.snapshot import Snapshot, Stored, controller_of, has_ended, title_of
from kubematrix.upgrade.workloads import title

_BOOKKEEPING = {
    *("status", "metadata.resourceVersion", "metadata.generation", "metadata.managedFields", "metadata.selfLink"),
    "metadata.annotations.deployment.kubernetes.io/revision",
}
_VALUE_LIMIT = 120


def compare(before: Snapshot, after: Snapshot, drained: set[str]) -> list[Finding]:
    """`drained` holds the uids of the pods that we evicted ourselves."""
    findings = [
        finding
        for name, old in before.objects.items()
        if old.body and old.body["metadata"]["uid"] not in drained
        for finding in _of_object(name, old, after.objects.get(name, Stored(None, "it is gone")))
    ]
    return [*findings, *_rolled(before, after, drained), *_failed(before, after, drained), *_restarted(before, after)]


def _of_object(name: str, old: Stored, new: Stored) -> Iterator[Finding]:
    assert old.body
    if not new.body:
        yield Finding("unreadable" if new.unreadable else "lost", name, new.trouble)
        return
    if new.body["metadata"]["uid"] != old.body["metadata"]["uid"]:
        yield Finding("lost", name, "it was deleted, and another of its name was made")
    elif new.body["apiVersion"] == old.body["apiVersion"]:
        for path, was, now in _differences("", old.body, new.body):
            secret = new.body.get("kind") == "Secret"
            yield Finding("changed", name, path if secret else f"{path}: {_shown(was)} -> {_shown(now)}")
    yield from (Finding("warning", name, text) for text in sorted(new.warnings - old.warnings))


def _differences(path: str, old: Any, new: Any) -> Iterator[tuple[str, Any, Any]]:
    if path in _BOOKKEEPING or old == new:
        return
    if isinstance(old, dict) and isinstance(new, dict):
        for key in sorted({*old, *new}):
            yield from _differences(f"{path}.{key}" if path else key, old.get(key), new.get(key))
    elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        for index, pair in enumerate(zip(old, new, strict=True)):
            yield from _differences(f"{path}[{index}]", *pair)
    else:
        yield path, old, new


def _shown(value: Any) -> str:
    text = "unset" if value is None else json.dumps(value)
    return text if len(text) <= _VALUE_LIMIT else f"{text[:_VALUE_LIMIT]}..."


def _rolled(before: Snapshot, after: Snapshot, drained: set[str]) -> Iterator[Finding]:
    old_pods, new_pods = _by_workload(before), _by_workload(after)
    for workload, pods in old_pods.items():
        ended = [
            pod["metadata"]["name"]
            for pod in pods
            if (uid := pod["metadata"]["uid"]) not in drained and (uid not in after.pods or has_ended(after.pods[uid]))
        ]
        # This shows a roll even where our drain replaced the same pods.
        revisions = {_revision(pod) for pod in new_pods.get(workload, [])} - {_revision(pod) for pod in pods}
        details = [f"new revision {', '.join(sorted(revisions))}"] if revisions else []
        details += [f"these pods ended: {', '.join(sorted(ended))}"] if ended else []
        if details:
            yield Finding("rolled", workload, "; ".join(details))


def _failed(before: Snapshot, after: Snapshot, drained: set[str]) -> Iterator[Finding]:
    """A pod that may finish has not merely finished if it fails. A Job makes another."""
    for uid, pod in before.pods.items():
        may_finish = dig(pod, "spec.restartPolicy") != "Always" and controller_of(pod).get("kind") != "Job"
        if may_finish and not has_ended(pod) and uid not in drained:
            if dig(after.pods.get(uid), "status.phase") == "Failed":
                yield Finding("rolled", _workload(pod), f"the pod {pod['metadata']['name']} failed")


def _by_workload(snapshot: Snapshot) -> dict[str, list[Object]]:
    """The pods that are meant to keep running. A Job's are not, nor is a pod that may finish."""
    found = defaultdict(list)
    for pod in snapshot.pods.values():
        if dig(pod, "spec.restartPolicy") == "Always" and not has_ended(pod):
            found[_workload(pod)].append(pod)
    return found


def _workload(pod: Object) -> str:
    owner, namespace = controller_of(pod), pod["metadata"]["namespace"]
    if owner.get("kind") == "ReplicaSet" and (suffix := dig(pod, "metadata.labels.pod-template-hash")):
        return title("Deployment", namespace, owner["name"].removesuffix(f"-{suffix}"))
    return title(owner["kind"], namespace, owner["name"]) if owner else title_of("Pod", pod)


def _revision(pod: Object) -> str:
    labels = dig(pod, "metadata.labels", {})
    return str(labels.get("pod-template-hash") or labels.get("controller-revision-hash") or "")


def _restarted(before: Snapshot, after: Snapshot) -> Iterator[Finding]:
    # A container that is slow to stop shows in an event well before its restart is counted.
    kills = {dig(event, "involvedObject.uid"): event for key, event in after.kills.items() if key not in before.kills}
    for uid, pod in after.pods.items():
        if controller_of(pod).get("kind") == "Job" or has_ended(pod) or dig(pod, "metadata.deletionTimestamp"):
            continue
        old = _containers(before.pods.get(uid, {}))
        details = [
            f"the container {name} restarted{_last_ending(status)}"
            for name, status in _containers(pod).items()
            if _is_another(old.get(name, {}), status)
        ]
        if uid in kills:
            details.append(f"the kubelet says: {kills[uid].get('message')}")
        if details:
            yield Finding("restarted", _workload(pod), f"in {pod['metadata']['name']}, {'; '.join(details)}")


def _containers(pod: Object) -> dict[str, Object]:
    statuses = [*dig(pod, "status.initContainerStatuses", []), *dig(pod, "status.containerStatuses", [])]
    return {status["name"]: status for status in statuses}


def _is_another(old: Object, new: Object) -> bool:
    ids = {status["containerID"] for status in (old, new) if status.get("containerID")}
    return bool(new.get("restartCount", 0) > old.get("restartCount", 0) or len(ids) > 1)


def _last_ending(status: Object) -> str:
    ending = dig(status, "lastState.terminated")
    return f" ({ending.get('reason')}, status {ending.get('exitCode')})" if ending else ""
