import pytest

from kubematrix.testing import dig

from .quotas import (
    DOCS,
    NO_CLAIMS,
    assert_exceeds,
    pending_pod,
    quota,
    require_no_limit_range,
    wait_accepted,
    wait_in_force,
    wait_used,
)

EXTENDED = "kubematrix.test/widget"
UNITS = {"cpu": "m", "memory": "Mi", "ephemeral-storage": "Mi", EXTENDED: ""}
HARD = {"cpu": 910, "memory": 470, "ephemeral-storage": 130, EXTENDED: 7}
FIRST = {"cpu": 370, "memory": 190, "ephemeral-storage": 41, EXTENDED: 3}
REST = {resource: HARD[resource] - FIRST[resource] for resource in HARD}


def quantities(amounts, prefix=""):
    return {prefix + resource: f"{amount}{UNITS[resource]}" for resource, amount in amounts.items()}


def pod(namespace, name, amounts):
    """Its limits are higher than its requests, where they may be, so that the two can't be taken for each other."""
    limits = {resource: amount * (1 if resource == EXTENDED else 2) for resource, amount in amounts.items()}
    return pending_pod(namespace, name, {"requests": quantities(amounts), "limits": quantities(limits)})


@pytest.mark.behaviour("core/quota-compute", needs="controllers", uses=("quotas",), docs=DOCS, seconds=2)
def test_quota_compute(namespace, observed):
    """A quota MUST be charged a pod's CPU, memory, ephemeral storage and extended resource, and refuse what exceeds it.

    A plain update can't change what a pod requests. A pod that takes exactly the rest is accepted, and so is the
    refused one once the first is gone.
    """
    require_no_limit_range(namespace)
    hard = quantities(HARD, "requests.") | {"pods": "5", "limits.cpu": "9", "limits.memory": "9Gi"}
    nothing = dict.fromkeys(hard, "0")
    charged = quantities(FIRST, "requests.") | {"pods": "1", "limits.cpu": "740m", "limits.memory": "380Mi"}
    namespace.create(quota("compute", hard | NO_CLAIMS))
    wait_in_force(namespace, "compute")
    wait_used(namespace, "compute", nothing, "before any pod")
    namespace.create(pod(namespace, "first", FIRST))
    wait_used(namespace, "compute", charged, "for the first pod")

    for resource in HARD:
        greedy = pod(namespace, "greedy", REST | {resource: REST[resource] + 1})
        assert_exceeds(namespace, greedy, "compute", f"requests.{resource}")
    exact = namespace.try_create(pod(namespace, "exact", REST), dry_run=True)
    assert exact.ok, f"a pod that takes exactly the rest should be accepted, but: {exact}"

    less = {"spec": {"containers": [{"name": "main", "resources": {"requests": {"cpu": "10m"}}}]}}
    update = namespace.try_patch("Pod", "first", less, style="strategic")
    assert update.refused("spec"), f"a plain update of a pod's requests should be refused, but: {update}"
    requests = dig(namespace.get("Pod", "first"), "spec.containers[0].resources.requests")
    assert requests == quantities(FIRST), f"the pod should still request {quantities(FIRST)}, but requests {requests}"
    wait_used(namespace, "compute", charged, "after the refusals")

    namespace.delete("Pod", "first")
    wait_used(namespace, "compute", nothing, "once the pod is gone")
    wait_accepted(namespace, greedy)
    namespace.delete("Pod", "greedy")
    return observed.present()
