import pytest

from kubematrix.testing import dig

GPU = "nvidia.com/gpu"
KEY = f"requests.{GPU}"


@pytest.mark.behaviour(
    "scheduling/extended-resource-quota",
    default="1.10",
    needs=["controllers"],
    docs="https://kubernetes.io/docs/concepts/policy/resource-quotas/#resource-quota-for-extended-resources",
)
def test_extended_resource_quota(namespace, observed):
    """A quota on an extended resource MUST refuse the pod that would exceed it."""

    def pod(name):
        # No node matches, so that it takes no real GPU.
        return namespace.pod(
            name, container={"resources": {"limits": {GPU: "1"}}}, nodeSelector={"kubematrix/no": "node"}
        )

    namespace.create({"kind": "ResourceQuota", "metadata": {"name": "gpus"}, "spec": {"hard": {KEY: "1"}}})
    namespace.wait("ResourceQuota", "gpus", lambda quota: dig(quota, "status.used") == {KEY: "0"}, "to be counted")
    # Admission reads quotas from a cache. A pod that is too large on its own shows that the cache has this one.
    large = namespace.pod("large", container={"resources": {"limits": {GPU: "2"}}})
    namespace.until(
        "the quota to be in force",
        lambda: namespace.try_create(large, dry_run=True),
        lambda reply: "exceeded quota" in reply.message,
    )

    namespace.create(pod("first"))
    second = namespace.try_create(pod("second"))
    assert second.status == 403 and "exceeded quota: gpus" in second.message and KEY in second.message, second
    namespace.delete("ResourceQuota", "gpus")
    namespace.until("the pod to be let in without a quota", lambda: namespace.try_create(pod("second")).ok)
    return observed.present()
