import pytest

from kubematrix.parts.dra_driver import dra_api_version, dra_driver, drops_claims
from kubematrix.testing import dig

from . import kubelet
from .scheduling import wait_unschedulable


@pytest.mark.behaviour(
    "node/dra",
    gate="DynamicResourceAllocation",
    alpha="1.32",
    default="1.34",
    stable="1.34",
    needs=["controllers"],
    wants_node=True,
    docs=[
        "https://kubernetes.io/docs/concepts/scheduling-eviction/dynamic-resource-allocation/",
        "https://kep.k8s.io/4381",
    ],
    seconds=15,
)
def test_dra(cluster, namespace, observed):
    """Pods that share a ResourceClaim MUST share its device, and another claim MUST wait until the device is free.

    The gate came in 1.26, with alpha APIs of other designs. This one is served from 1.32, as v1beta1 and then as v1.
    """
    if not dra_api_version(cluster):
        assert cluster.api.get("/apis/resource.k8s.io/v1/resourceslices").status == 404
        if cluster.serves("ResourceClaim"):
            return observed.absent("only an alpha API is served")
        assert drops_claims(namespace)
        return observed.absent("resource.k8s.io is not served, and a pod's claims are dropped")
    if drops_claims(namespace):
        return observed.absent("resource.k8s.io is served, but a pod's claims are dropped")
    observed.present_so_far("node", "machines", "cluster-changes")
    if kubelet.has_gate_off(cluster, kubelet.first_node(cluster), "DynamicResourceAllocation"):
        return observed.absent("the API is there, but the kubelet has the gate off, and takes no driver")

    def assert_has_device(pod):
        driver.wait_ready(pod)
        assert namespace.exec(pod, "head -c 4 /dev/gpu-0").stdout == "\0" * 4

    with dra_driver(cluster, namespace, count=1) as driver:
        for claim in ("shared", "rival"):
            namespace.create(driver.claim(claim))
        for pod in ("first", "second"):
            namespace.create(driver.pod(pod, "shared"))
        for pod in ("first", "second"):
            assert_has_device(pod)
        status = namespace.get("ResourceClaim", "shared")["status"]
        (result,) = dig(status, "allocation.devices.results")
        assert (result["driver"], result["pool"], result["device"]) == (driver.name, driver.node, "gpu-0")
        assert sorted(user["name"] for user in status["reservedFor"]) == ["first", "second"]

        namespace.create(driver.pod("waiting", "rival"))
        wait_unschedulable(namespace, "waiting", "cannot allocate all claims")
        for pod in ("first", "second"):
            namespace.delete("Pod", pod)
        assert_has_device("waiting")
        assert driver.prepared == {"rival": ["gpu-0"]}
    return observed.present()
