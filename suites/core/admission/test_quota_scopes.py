import pytest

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

OPPOSITES = [
    {"BestEffort": {}, "NotBestEffort": {"resources": {"requests": {"cpu": "10m"}}}},
    {"Terminating": {"activeDeadlineSeconds": 3600}, "NotTerminating": {}},
]
"""Pairs of scopes, each with what puts a pod into it."""


def check_pair(namespace, pair):
    options = {scope.lower(): own for scope, own in pair.items()}
    one, other = options

    def pod(scope, suffix):
        return pending_pod(namespace, f"{scope}-{suffix}", **options[scope])

    def wait_counts(when, *counts):
        for scope, count in zip(options, counts, strict=True):
            wait_used(namespace, scope, {"pods": str(count)}, when)

    for scope in pair:
        namespace.create(quota(scope.lower(), {"pods": "1"}, scopes=[scope]))
    wait_counts("at first", 0, 0)
    # A scoped quota can't limit claims. Once admission knows a later quota, it knows these too.
    namespace.create(quota("later", NO_CLAIMS))
    wait_in_force(namespace, "later")

    namespace.create(pod(one, "a"))
    wait_counts(f"with a pod that is {one}", 1, 0)
    assert_exceeds(namespace, pod(one, "b"), one, "pods")
    opposite = namespace.try_create(pod(other, "a"))
    assert opposite.ok, f"while {one} is full, a pod that is {other} should be accepted, but: {opposite}"
    wait_counts("with a pod of each scope", 1, 1)
    assert_exceeds(namespace, pod(other, "b"), other, "pods")

    namespace.delete("Pod", f"{one}-a")
    wait_counts(f"once the pod that is {one} is gone", 0, 1)
    assert_exceeds(namespace, pod(other, "b"), other, "pods")
    wait_accepted(namespace, pod(one, "b"))
    namespace.delete("Pod", f"{other}-a")
    wait_counts(f"once the pod that is {other} is gone", 1, 0)
    wait_accepted(namespace, pod(other, "b"))
    for scope in options:
        namespace.delete("Pod", f"{scope}-b")


@pytest.mark.behaviour(
    "core/quota-scopes", needs="controllers", uses=("quotas",), docs=f"{DOCS}#quota-scopes", seconds=3
)
def test_quota_scopes(cluster, namespace, observed):
    """Quotas scoped BestEffort, NotBestEffort, Terminating and NotTerminating MUST each act on their own pods alone.

    Each counts, limits and releases them. While one scope is full, a pod of its opposite is accepted.
    """
    require_no_limit_range(namespace)
    for place, pair in zip((namespace, cluster.new_namespace()), OPPOSITES, strict=True):
        check_pair(place, pair)
    return observed.present()
