import pytest

from kubematrix.parts.own_components import own_apiserver
from kubematrix.parts.own_storage import own_etcd

PATH = "/api/v1/namespaces/kube-system/podtemplates"
UNSAFE = {"ignoreStoreReadErrorWithClusterBreakingPotential": True}


@pytest.mark.behaviour(
    "api/corrupt-object-deletion",
    gate="AllowUnsafeMalformedObjectDeletion",
    alpha="1.32",
    default="1.37",
    needs="binaries",
    apart=True,
    docs="https://kep.k8s.io/3926",
    unverified="It has been seen present only with its gate turned on, as 1.37 has not run.",
    seconds=7,
)
def test_corrupt_object_deletion(cluster, observed):
    """An object that can't be decoded MUST be deletable with ignoreStoreReadErrorWithClusterBreakingPotential alone.

    Its resource can then be listed again. The server has no watch cache, which would hide the damage for a while.
    """
    with own_etcd(cluster) as etcd, own_apiserver(cluster, etcd.flags | {"watch-cache": "false"}) as server:
        api, template = server.admin, {"spec": {"containers": [{"name": "main", "image": "none"}]}}
        for name in ("damaged", "sound"):
            api.request("POST", PATH, {"metadata": {"name": name}, "template": template}).require()
        etcd.put("/registry/podtemplates/kube-system/damaged", b"k8s\0no protobuf")
        assert api.get(PATH).status == 500

        plain, unsafe = (api.request("DELETE", f"{PATH}/damaged", options) for options in ({}, UNSAFE))
        assert plain.status == 500, plain
        if (unsafe.status, unsafe.message) == (500, plain.message):
            assert api.get(PATH).status == 500
            return observed.absent("the option is ignored, and the object stays")
        unsafe.require()
        assert [one["metadata"]["name"] for one in api.get(PATH).require()["items"]] == ["sound"]
    return observed.present()
