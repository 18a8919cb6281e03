import pytest

from ...samples import NO_NODE, SELECTED, service, thing, workload
from .quotas import DOCS, NO_CLAIMS, assert_exceeds, quota, wait_accepted, wait_in_force, wait_used

ROOM = 2
SAMPLES = {
    "configmaps": thing("ConfigMap"),
    "secrets": thing("Secret"),
    "services": service(clusterIP="None"),
    "count/replicasets.apps": workload("ReplicaSet", {"replicas": 0}, nodeSelector=NO_NODE),
    "replicationcontrollers": workload(
        "ReplicationController", {"replicas": 0, "selector": SELECTED}, nodeSelector=NO_NODE
    ),
    "resourcequotas": thing("ResourceQuota"),
}


@pytest.mark.behaviour("core/quota-counts", needs="controllers", uses=("quotas",), docs=DOCS, seconds=3)
def test_quota_counts(namespace, observed):
    """A quota MUST count objects as they come and go, and refuse one too many.

    It counts ConfigMaps, Secrets, Services, ReplicaSets, ReplicationControllers and quotas. The refused object is
    accepted after another is deleted.
    """
    kinds = {resource: sample(namespace, "any")["kind"] for resource, sample in SAMPLES.items()}

    def present():
        return {resource: len(namespace.list(kind)) for resource, kind in kinds.items()}

    def as_text(counts, more=0):
        return {resource: str(count + more) for resource, count in counts.items()}

    # A new namespace is not empty, and the quota counts itself.
    hard = {resource: count + ROOM + (resource == "resourcequotas") for resource, count in present().items()}
    namespace.create(quota("counts", as_text(hard) | NO_CLAIMS))
    wait_in_force(namespace, "counts")
    before = present()
    wait_used(namespace, "counts", as_text(before), "of what was there before it")

    for resource, sample in SAMPLES.items():
        for number in range(hard[resource] - before[resource]):
            namespace.create(sample(namespace, f"fits-{number}"))
        assert_exceeds(namespace, sample(namespace, "extra"), "counts", resource)
    wait_used(namespace, "counts", as_text(hard), "when it is full")

    for kind in kinds.values():
        namespace.delete(kind, "fits-0")
    wait_used(namespace, "counts", as_text(hard, -1), "after one of each is deleted")
    for sample in SAMPLES.values():
        wait_accepted(namespace, sample(namespace, "extra"))
    return observed.present()
