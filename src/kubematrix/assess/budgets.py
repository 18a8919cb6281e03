"""Disruption budgets under which a drain never ends."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from math import ceil
from typing import Any

from kubematrix.assess.inventory import Inventory, ref_of
from kubematrix.assess.pods import Pods, beside, may_meet
from kubematrix.assess.results import Finding, Severity
from kubematrix.client.reply import Object, dig
from kubematrix.manifests import Manifest
from kubematrix.model.selectors import selects
from kubematrix.model.shapes import mapping

_LOOSEN = "Add a replica, or allow one pod to be unavailable."
_UNCOUNTED = "no controller tells it how many pods there should be, so it allows no eviction, and a drain never ends."
_COUNT_THEM = "Give it a whole number as minAvailable, or run its pods from a Deployment or a StatefulSet."


def blocked_drains(inventory: Inventory) -> Iterator[Finding]:
    by_label = defaultdict(list)
    for pods in inventory.pods:
        for label in ("", *_spelt(pods.labels)):
            by_label[pods.namespace, label].append(pods)
    scalers = defaultdict(list)
    for scaler in inventory.by_kind["HorizontalPodAutoscaler"]:
        kind, name = (str(dig(scaler.body, f"spec.scaleTargetRef.{key}")) for key in ("kind", "name"))
        scalers[scaler.namespace or inventory.namespace, (kind, name)].append(scaler)
    has_live_pods = any(pods.workload is None for pods in inventory.pods)
    budgets_of: dict[int, list[Manifest]] = defaultdict(list)
    for budget in inventory.by_kind["PodDisruptionBudget"]:
        labels = ("", *_spelt(mapping(dig(budget.body, "spec.selector.matchLabels"))))
        near = beside(budget, min((by_label[budget.namespace or inventory.namespace, one] for one in labels), key=len))
        covered = [pods for pods in near if pods.is_evicted and _covers(budget, pods)]
        others = {one.name for pods in covered for one in budgets_of[id(pods)] if may_meet(one, budget)} - {budget.name}
        for pods in covered:
            budgets_of[id(pods)].append(budget)
        if others:
            message = f"its pods are also under the budget {min(others)}, and a pod under two can't be evicted."
            yield _finding(budget, "blocker", message, "Narrow the selectors, so that each pod is under one budget.")
        elif not budget.is_stored:
            yield from _as_written(budget, covered, scalers)
        elif covered or not has_live_pods:
            yield from _by_status(budget, covered)


def _spelt(labels: Object) -> Iterator[str]:
    return (f"{key}={value}" for key, value in labels.items())


def _covers(budget: Manifest, pods: Pods) -> bool:
    selector = dig(budget.body, "spec.selector")
    takes_none = selector is None or (not selector and budget.api_version.endswith("beta1"))
    return not takes_none and selects(selector, pods.labels)


def _by_status(budget: Manifest, covered: list[Pods]) -> Iterator[Finding]:
    counts = ("expectedPods", "currentHealthy", "desiredHealthy", "disruptionsAllowed")
    expected, healthy, desired, allowed = (dig(budget.body, f"status.{count}", 0) for count in counts)
    lets_all_go = not healthy and dig(budget.body, "spec.unhealthyPodEvictionPolicy") == "AlwaysAllow"
    if allowed or lets_all_go:
        return
    if covered and all(pods.is_pending for pods in covered):
        if isinstance(expected, int) and isinstance(desired, int) and 0 < expected <= desired:
            yield _finding(budget, "warning", "once its pods run, it will allow no eviction.", _LOOSEN)
    elif covered and not expected and "status" in budget.body:
        yield _finding(budget, "blocker", _UNCOUNTED, _COUNT_THEM)
    elif expected:
        message = f"it allows no eviction, so a drain never ends: it wants {desired} healthy pods, and has {healthy}."
        yield _finding(budget, "blocker", message, _LOOSEN if healthy == expected else "Bring its pods to health.")


def _as_written(budget: Manifest, covered: list[Pods], scalers: Mapping[Any, list[Manifest]]) -> Iterator[Finding]:
    def replicas(pods: Pods, bound: str) -> object:
        own = [one for one in scalers.get((pods.namespace, pods.workload), ()) if may_meet(pods, one)]
        return dig(own[-1].body, f"spec.{bound}", 1) if own else pods.replicas

    def allows_none(bound: str) -> bool:
        total = sum(count for pods in covered if isinstance(count := replicas(pods, bound), int))
        most, least = (_of(total, dig(budget.body, f"spec.{key}")) for key in ("maxUnavailable", "minAvailable"))
        return total > 0 and (most == 0 or (least is not None and least >= total))

    needs_a_total = dig(budget.body, "spec.maxUnavailable") or isinstance(dig(budget.body, "spec.minAvailable"), str)
    if needs_a_total and covered and all(pods.workload and pods.workload[0] == "Pod" for pods in covered):
        yield _finding(budget, "blocker", _UNCOUNTED, _COUNT_THEM)
    elif allows_none("maxReplicas"):
        yield _finding(budget, "blocker", "it allows no eviction of its pods, so a drain never ends.", _LOOSEN)
    elif allows_none("minReplicas"):
        yield _finding(budget, "warning", "it allows no eviction while the autoscaler is at its minimum.", _LOOSEN)


def _of(total: int, amount: object) -> int | None:
    if percent := re.fullmatch(r"(\d{1,3})%", str(amount)):
        return ceil(total * int(percent[1]) / 100)
    return amount if isinstance(amount, int) else None


def _finding(budget: Manifest, severity: Severity, message: str, remedy: str) -> Finding:
    origin = budget.origin or None
    return Finding(
        severity=severity, source="drain", object=ref_of(budget), message=message, remedy=remedy, origin=origin
    )
