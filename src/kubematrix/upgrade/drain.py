"""Empties a node as kubectl drain does: by evictions, which honour disruption budgets."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field

from kubematrix.client.api import Api
from kubematrix.client.reply import Object, dig, has_condition
from kubematrix.client.waiting import poll
from kubematrix.model.deadlines import scaled
from kubematrix.upgrade.findings import Finding
from kubematrix.upgrade.snapshot import PODS, controller_of, everything, has_ended, title_of

_PATIENCE_SECONDS = 15
_LONGEST_GRACE_SECONDS = 30


@dataclass
class Drained:
    pods: dict[str, Object] = field(default_factory=dict)
    """By uid."""
    findings: list[Finding] = field(default_factory=list)


def cordon(api: Api, node: str, cordoned: bool) -> None:
    patch = {"spec": {"unschedulable": cordoned}}
    api.request("PATCH", f"/api/v1/nodes/{node}", patch, content_type="application/merge-patch+json").require()


def drain(api: Api, node: str, seconds: float, watchdog: Callable[[], None]) -> Drained:
    cordon(api, node, True)
    wanted = {pod["metadata"]["uid"] for pod in everything(api, PODS) if _must_leave(pod, node)}
    policy = "policy/v1" if api.version().at_least("1.22") else "policy/v1beta1"
    drained, began = Drained(), time.monotonic()
    last_movement = began

    def remaining() -> list[str]:
        nonlocal last_movement
        pods, now = everything(api, PODS), time.monotonic()
        if any(map(_is_moving, pods)):
            last_movement = now
        hopeless = now - last_movement > scaled(_PATIENCE_SECONDS) or now - began > scaled(seconds)
        left = {uid: pod for pod in pods if (uid := pod["metadata"]["uid"]) in wanted}
        for uid, pod in left.items():
            if uid in drained.pods or dig(pod, "metadata.deletionTimestamp"):
                continue
            names = {key: pod["metadata"][key] for key in ("namespace", "name")}
            path = PODS.path(names["namespace"], names["name"])
            grace = min(dig(pod, "spec.terminationGracePeriodSeconds", 0), _LONGEST_GRACE_SECONDS)
            options = {"gracePeriodSeconds": grace, "preconditions": {"uid": uid}}
            eviction = {"apiVersion": policy, "kind": "Eviction", "metadata": names, "deleteOptions": options}
            reply = api.request("POST", f"{path}/eviction", eviction, obey_retry_after=False)
            if not reply.ok and reply.status not in (404, 409) and hopeless:
                cause = dig(reply.body, "details.causes[0].message") or reply.message
                drained.findings.append(Finding("drain-blocked", title_of("Pod", pod), f"{cause}. We deleted it."))
                reply = api.request("DELETE", path, options)
            if reply.ok:
                drained.pods[uid] = pod
        return [title_of("Pod", pod) for pod in left.values()]

    deadline = 2 * seconds + _LONGEST_GRACE_SECONDS
    poll(f"{node} to be empty", remaining, lambda left: not left, seconds=deadline, watchdog=watchdog)
    return drained


def _must_leave(pod: Object, node: str) -> bool:
    return dig(pod, "spec.nodeName") == node and not has_ended(pod) and controller_of(pod).get("kind") != "DaemonSet"


def _is_moving(pod: Object) -> bool:
    """Whether it stops or starts, after which a budget may allow more."""
    starting = dig(pod, "spec.nodeName") and not has_ended(pod) and not has_condition(pod, "Ready")
    return bool(starting or dig(pod, "metadata.deletionTimestamp"))
