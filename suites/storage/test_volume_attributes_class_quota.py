import pytest

from kubematrix.testing import dig


@pytest.mark.behaviour(
    "storage/volume-attributes-class-quota",
    gate="VolumeAttributesClass",
    alpha="1.33",
    default="1.34",
    stable="1.34",
    needs=["controllers"],
    docs=["https://kubernetes.io/docs/concepts/policy/resource-quotas/", "https://kep.k8s.io/3751"],
    seconds=2,
)
def test_volume_attributes_class_quota(namespace, observed):
    """A quota scoped to a VolumeAttributesClass MUST limit the claims of that class, and no others.

    The gate came in 1.29, and the scope in 1.33. Release notes list the scope under 1.33, but there it limits nothing
    by default, because a claim's class is dropped.
    """

    def claim(name, attributes):
        spec = {"volumeAttributesClassName": attributes}
        return namespace.try_create("storage/claim.yaml", name=name, storage_class=f"{namespace.name}-none", spec=spec)

    scope = {"scopeName": "VolumeAttributesClass", "operator": "In", "values": ["gold"]}
    spec = {"hard": {"persistentvolumeclaims": "1"}, "scopeSelector": {"matchExpressions": [scope]}}
    reply = namespace.try_create({"kind": "ResourceQuota", "metadata": {"name": "gold"}, "spec": spec})
    if reply.refused("spec.scopeSelector", "unsupported scope"):
        return observed.absent("the scope is refused")
    reply.require()
    namespace.wait("ResourceQuota", "gold", lambda quota: dig(quota, "status.used"), "to be counted")

    # The API server sees the count through a watch of its own, and refuses every claim until then.
    first = namespace.until(
        "the quota to be known", lambda: claim("first", "gold"), lambda reply: "status unknown" not in reply.message
    )
    first.require()
    if first.dropped("spec.volumeAttributesClassName"):
        claim("second", "gold").require()
        assert dig(namespace.get("ResourceQuota", "gold"), "status.used.persistentvolumeclaims") == "0"
        return observed.absent("the quota is accepted, but limits nothing, as a claim's class is dropped")

    namespace.wait(
        "ResourceQuota", "gold", lambda quota: dig(quota, "status.used.persistentvolumeclaims") == "1", "to be used up"
    )
    second = claim("second", "gold")
    assert second.status == 403, second
    assert "exceeded quota: gold" in second.message
    claim("silver", "silver").require()
    return observed.present()
