import pytest

from kubematrix.testing import ObjectsWith, dig

from ..samples import NO_NODE, workload


@pytest.mark.behaviour(
    "workloads/statefulset-claim-retention",
    gate="StatefulSetAutoDeletePVC",
    alpha="1.23",
    default="1.27",
    stable="1.32",
    needs="controllers",
    breaking=True,
    affects=ObjectsWith("spec.persistentVolumeClaimRetentionPolicy.*", "Delete", kind="StatefulSet"),
    harm="differs",
    remedy="Set Retain unless that is meant: once the set is applied again, scaling down or deleting destroys data.",
    docs="https://kep.k8s.io/1847",
    seconds=4,
)
def test_statefulset_claim_retention(namespace, observed):
    """With whenScaled: Delete, scaling down MUST delete the departing pod's claim, and no other."""
    claim = {"storageClassName": "", "accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Mi"}}}
    spec = {"serviceName": "a", "replicas": 2, "podManagementPolicy": "Parallel"}
    spec["volumeClaimTemplates"] = [
        {"metadata": {"name": "data"}, "spec": claim | {"selector": {"matchLabels": NO_NODE}}}
    ]
    policy = {"persistentVolumeClaimRetentionPolicy": {"whenScaled": "Delete"}}
    subject, control = (
        workload("StatefulSet", own, nodeSelector=NO_NODE)(namespace, "a") for own in (spec | policy, spec)
    )
    is_dropped = namespace.try_create(subject).dropped("spec.persistentVolumeClaimRetentionPolicy")
    namespace.wait("Pod", "a-1")
    namespace.patch("StatefulSet", "a", {"spec": {"replicas": 1}})
    namespace.wait_gone("Pod", "a-1")
    if is_dropped:
        assert not dig(namespace.get("PersistentVolumeClaim", "data-a-1"), "metadata.ownerReferences")
        return observed.absent("the policy is dropped, and the claim outlives its pod")
    namespace.wait_gone("PersistentVolumeClaim", "data-a-1")
    assert not dig(namespace.get("PersistentVolumeClaim", "data-a-0"), "metadata.deletionTimestamp")
    observed.affected(subject, control=control)
    return observed.present()
