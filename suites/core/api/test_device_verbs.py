import pytest

from ..verbs import take_the_verbs
from .absence import is_unserved

GROUP = "resource.k8s.io"
DRIVER = "none.kubematrix.test"


@pytest.mark.behaviour(
    "core/device-verbs",
    default="1.34",
    needs="cluster-changes",
    uses="watches",
    docs="https://kubernetes.io/docs/concepts/scheduling-eviction/dynamic-resource-allocation/",
    seconds=2,
)
def test_device_verbs(cluster, namespace, observed):
    """DeviceClass, ResourceClaim, ResourceClaimTemplate and ResourceSlice MUST take the verbs in resource.k8s.io/v1.

    A claim refuses a new spec. node/dra shows their effect.
    """
    if is_unserved(cluster, GROUP, ("v1",), "deviceclasses"):
        return observed.absent(f"{GROUP}/v1 is not served")

    def thing(kind, spec):
        return {"apiVersion": f"{GROUP}/v1", "kind": kind, "spec": spec}

    def selecting(driver):
        return {"selectors": [{"cel": {"expression": f"device.driver == '{driver}'"}}]}

    def claiming(count):
        exactly = {"deviceClassName": namespace.name, "allocationMode": "ExactCount", "count": count}
        return {"devices": {"requests": [{"name": "some", "exactly": exactly}]}}

    def slice_of_no_node(name):
        pool = {"name": name, "generation": 3, "resourceSliceCount": 1}
        return thing("ResourceSlice", {"driver": DRIVER, "nodeName": name, "pool": pool, "devices": [{"name": "a"}]})

    change = {"spec": selecting(f"other.{DRIVER}")}
    take_the_verbs(cluster, namespace, thing("DeviceClass", selecting(DRIVER)), change=change)

    result = {"request": "some", "driver": DRIVER, "pool": "none", "device": "a"}
    allocated = {"allocation": {"devices": {"results": [result]}}}
    consumer = {"apiGroup": "kubematrix.test", "resource": "samples", "name": "a", "uid": "none"}
    claim = thing("ResourceClaim", claiming(1))
    take_the_verbs(cluster, namespace, claim, statuses=(allocated, allocated | {"reservedFor": [consumer]}))
    namespace.create(claim | {"metadata": {"name": "fixed"}})
    reply = namespace.try_patch(f"{GROUP}/v1/ResourceClaim", "fixed", {"spec": claiming(3)})
    assert reply.refused("spec", "immutable"), f"a ResourceClaim should keep its spec, but: {reply}"

    take_the_verbs(cluster, namespace, thing("ResourceClaimTemplate", {"spec": claiming(3)}))
    change = {"spec": {"pool": {"generation": 7}, "devices": [{"name": "b"}]}}
    take_the_verbs(cluster, namespace, slice_of_no_node, change=change)
    return observed.present()
