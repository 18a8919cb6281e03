import pytest

from kubematrix.testing import dig

from .default_classes import make_default, no_default, try_classless, wait_default
from .setups import spare
from .volumes import wait_past


@pytest.mark.behaviour(
    "storage/newest-default-class",
    default="1.26",
    needs=["flags", "cluster-changes"],
    setup=spare,
    breaking=True,
    remedy="Keep one default StorageClass: with several, claims are no longer refused, and silently get the newest.",
    unverified="Late patches of 1.25 are said to have it too. None of them has run.",
    docs="https://kubernetes.io/docs/concepts/storage/storage-classes/#default-storageclass",
    seconds=3,
)
def test_newest_default_class(cluster, namespace, observed):
    """Among several default StorageClasses, a claim that names none MUST get the newest, whatever their names."""
    with no_default(cluster, namespace):
        last = make_default(cluster, f"{namespace.name}-m")["metadata"]
        wait_default(namespace, last["name"])
        for suffix in "za":
            wait_past(cluster, last["creationTimestamp"])
            older, last = last["name"], make_default(cluster, f"{namespace.name}-{suffix}")["metadata"]
            reply = namespace.until(
                "the further default to count",
                lambda: try_classless(namespace),
                lambda reply, older=older: dig(reply.body, "spec.storageClassName") != older,
            )
            if reply.status == 403 and "2 default StorageClasses were found" in reply.message:
                return observed.absent("the claim is refused")
            assert dig(reply.require(), "spec.storageClassName") == last["name"]
    return observed.present()
