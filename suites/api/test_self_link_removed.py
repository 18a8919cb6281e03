import pytest


@pytest.mark.behaviour(
    "api/self-link-removed",
    gate="RemoveSelfLink",
    alpha="1.16",
    default="1.20",
    stable="1.24",
    docs="https://kep.k8s.io/1164",
    breaking=True,
    remedy="Update controllers and provisioners that read metadata.selfLink.",
    seconds=1,
)
def test_self_link_removed(namespace, observed):
    """Objects and lists MUST NOT carry metadata.selfLink.

    Vendors call it unsupported from 1.20. Upstream, RemoveSelfLink=false brings it back up to 1.23.
    """
    created = namespace.create("configmap.yaml", name="any", data={})
    listed = namespace.api.get(namespace.path("ConfigMap")).require()
    links = [thing["metadata"].get("selfLink") for thing in (created, namespace.get("ConfigMap", "any"), listed)]
    if links == [None, None, None]:
        return observed.present()
    assert links == [namespace.path("ConfigMap", "any")] * 2 + [namespace.path("ConfigMap")]
    return observed.absent("it holds the path of the object, or of the list")
