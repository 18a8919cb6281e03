import pytest

from kubematrix.testing import dig

from .driven import NEEDS, driven
from .volumes import CLAIM, claim_of, mounting


@pytest.mark.behaviour(
    "storage/generic-ephemeral-volume",
    gate="GenericEphemeralVolume",
    alpha="1.19",
    default="1.21",
    stable="1.23",
    needs=["cluster-changes"],
    wants_node=True,
    breaking=True,
    remedy="Whoever may create pods can now cause claims. Bound them with a ResourceQuota.",
    docs="https://kep.k8s.io/1698",
    seconds=12,
)
def test_generic_ephemeral_volume(cluster, namespace, observed):
    """An ephemeral volume MUST make a claim that its pod owns and mounts, and that goes with the pod."""

    def pod(storage_class):
        template = {"spec": claim_of(namespace, "any", storage_class)["spec"]}
        script = "echo kept > /data/note && grep ' /data ' /proc/mounts"
        return namespace.pod("owner", script, **mounting({"ephemeral": {"volumeClaimTemplate": template}}))

    tried = namespace.try_create(pod("none"), dry_run=True)
    if tried.refused("spec.volumes[0]", "must specify a volume type"):
        return observed.absent("the source is dropped, and the pod is refused for having none")
    if dig(tried.require(), "spec.volumes[0]") == {"name": "data", "emptyDir": {}}:
        return observed.absent("the source is silently dropped, which leaves an emptyDir")
    observed.present_so_far(*NEEDS)

    with driven(cluster, namespace) as volumes:
        uid = namespace.create(pod(volumes.driver.name))["metadata"]["uid"]
        claim = namespace.wait(CLAIM, "owner-data", lambda found: dig(found, "spec.volumeName"), "to be bound")
        assert [owner["uid"] for owner in dig(claim, "metadata.ownerReferences", [])] == [uid]
        assert namespace.output_of("owner", judged=True).split()[0] == claim["spec"]["volumeName"]
        namespace.delete("Pod", "owner")
        namespace.wait_gone(CLAIM, "owner-data")
    return observed.present()
