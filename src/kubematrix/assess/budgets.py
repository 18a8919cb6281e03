"""Disruption budgets under which a drain never ends."""

import re
from collections import defaultdict
from collections.abc import Iterator
from math import ceil

from kubematrix.assess.inventory import Inventory, ref_of
from kubematrix.assess.pods import Pods, beside
from kubematrix.assess.results import Finding, Severity
from kubematrix.client.reply import dig
from kubematrix.manifests import Manifest
from kubematrix.model.selectors import selects

_LOOSEN = "Add a replica, or allow one pod to be unavailable."


def blocked_drains(inventory: Inventory) -> Iterator[Finding]:
    by_namespace = defaultdict(list)
    for pods in inventory.pods:
        by_namespace[pods.namespace].append(pods)
    has_live_pods = any(pods.workload is None for pods in inventory.pods)
    first_budgets: dict[int, Manifest] = {}
    for budget in inventory.by_kind["PodDisruptionBudget"]:
        near = beside(budget, by_namespace[budget.namespace or inventory.namespace])
        covered = [pods for pods in near if pods.is_evicted and _covers(budget, pods)]
        others = {first_budgets.setdefault(id(pods), budget).name for pods in covered} - {budget.name}
        if others:
            message = f"its pods are also under the budget {min(others)}, and a pod under two can't be evicted."
            yield _finding(budget, "blocker", message, "Narrow the selectors, so that each pod is under one budget.")
        elif not budget.is_stored:
            yield from _as_written(budget, covered, inventory)
        elif covered or not has_live_pods:
            yield from _by_status(budget)


def _covers(budget: Manifest, pods: Pods) -> bool:
    selector = dig(budget.body, "spec.selector")
    takes_none = selector is None or (not selector and budget.api_version.endswith("beta1"))
    return not takes_none and selects(selector, pods.labels)


def _by_status(budget: Manifest) -> Iterator[Finding]:
    counts = ("expectedPods", "currentHealthy", "desiredHealthy", "disruptionsAllowed")
    expected, healthy, desired, allowed = (dig(budget.body, f"status.{count}", 0) for count in counts)
    lets_all_go = not healthy and dig(budget.body, "spec.unhealthyPodEvictionPolicy") == "AlwaysAllow"
    if expected and not allowed and not lets_all_go:
        message = f"it allows no eviction, so a drain never ends: it wants {desired} healthy pods, and has {healthy}."
        yield _finding(budget, "blocker", message, _LOOSEN if healthy == expected else "Bring its pods to health.")


def _as_written(budget: Manifest, covered: list[Pods], inventory: Inventory) -> Iterator[Finding]:
    scalers = {
        (str(dig(one.body, "spec.scaleTargetRef.kind")), str(dig(one.body, "spec.scaleTargetRef.name"))): one.body
        for one in inventory.by_kind["HorizontalPodAutoscaler"]
        if (one.namespace, one.origin) == (budget.namespace, budget.origin)
    }

    def allows_none(bound: str) -> bool:
        counts = (
            dig(scalers[p.workload], f"spec.{bound}", 1) if p.workload in scalers else p.replicas for p in covered
        )
        total = sum(count for count in counts if isinstance(count, int))
        most, least = (_of(total, dig(budget.body, f"spec.{key}")) for key in ("maxUnavailable", "minAvailable"))
        return total > 0 and (most == 0 or (least is not None and least >= total))

    if allows_none("maxReplicas"):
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
