import pytest

from kubematrix.testing import dig

from .workloads import idle

KINDS = ("Deployment", "ReplicationController")
REPLICAS, SECONDS = 2, 60


@pytest.mark.behaviour(
    "core/gc-cascade-or-orphan",
    needs="controllers",
    uses=("garbage-collector", "workload-controllers"),
    docs="https://kubernetes.io/docs/concepts/architecture/garbage-collection/#cascading-deletion",
    seconds=3,
)
def test_gc_cascade_or_orphan(namespace, observed):
    """An owner deleted in the background MUST take all that it owns along, and with Orphan MUST leave that unowned.

    The owners are Deployments, whose pods are a generation further down, and ReplicationControllers.
    """

    def name_of(kind, policy):
        return f"{kind}-{policy}".lower()

    def dependents(policy):
        """By kind and name: its uid, its owners' names, and whether it is being deleted."""
        selector = {"labelSelector": f"owner in ({','.join(name_of(kind, policy) for kind in KINDS)})"}
        return {
            f"{kind} {one['metadata']['name']}": (
                one["metadata"]["uid"],
                [owner["name"] for owner in dig(one, "metadata.ownerReferences", [])],
                "deletionTimestamp" in one["metadata"],
            )
            for kind in ("ReplicaSet", "Pod")
            for one in namespace.api.get(namespace.path(kind), params=selector).require()["items"]
        }

    def delete(policy):
        for kind in KINDS:
            path = namespace.path(kind, name_of(kind, policy))
            namespace.api.request("DELETE", path, params={"propagationPolicy": policy}).require()

    owners = [(kind, name_of(kind, policy)) for kind in KINDS for policy in ("Orphan", "Background")]
    for kind, name in owners:
        namespace.create(idle(namespace, kind, name, replicas=REPLICAS))
    for kind, name in owners:
        # The status shows that the controller manager knows of the pods. It can orphan only those.
        namespace.wait(
            kind, name, lambda found: dig(found, "status.replicas") == REPLICAS, "to have its pods", seconds=SECONDS
        )
    before, doomed = dependents("Orphan"), dependents("Background")
    for found in (before, doomed):
        assert len(found) == 2 * REPLICAS + 1 and all(own for _, own, _ in found.values()), (
            f"the owners should own a ReplicaSet and {2 * REPLICAS} pods, but there are {found}"
        )

    delete("Orphan")
    orphaning = [name_of(kind, "Orphan") for kind in KINDS]
    for kind, name in zip(KINDS, orphaning, strict=True):
        namespace.wait_gone(kind, name, seconds=SECONDS)
    delete("Background")
    namespace.until(
        "the dependents of the owners deleted in the background to be gone",
        lambda: sorted(dependents("Background")),
        lambda left: not left,
        seconds=SECONDS,
    )
    wanted = {key: (uid, [one for one in own if one not in orphaning], False) for key, (uid, own, _) in before.items()}
    after = dependents("Orphan")
    assert after == wanted, f"the orphans should stay and lose their deleted owners, as {wanted}, but are {after}"
    return observed.present()
