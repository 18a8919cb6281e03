import pytest

from . import dra


@pytest.mark.behaviour(
    "node/dra-extended-resources",
    gate="DRAExtendedResource",
    alpha="1.34",
    default="1.36",
    stable="1.37",
    docs=[dra.DOCS, "https://kep.k8s.io/5004"],
    seconds=4,
    **dra.MARKER,
)
def test_dra_extended_resources(cluster, namespace, observed):
    """A pod that asks for a DeviceClass's extendedResourceName MUST get one of its devices, by a claim made for it."""
    if not dra.takes_claims(cluster, namespace):
        return observed.absent(dra.NO_CLAIMS)
    resource = f"{namespace.name}.test/gpu"
    with dra.device_pool(cluster, namespace) as pool:
        stored = cluster.create(pool.device_class(extendedResourceName=resource))
        cluster.create(pool.slice({"gpu-0": {}, "gpu-1": {}}))
        # A plain claim shows that the scheduler knows the class and the devices.
        pool.ask("plain")
        taken = pool.given("plain")["device"]
        namespace.create(pool.nodes.pod("user", requests={resource: "1"}))
        if "extendedResourceName" not in stored["spec"]:
            pool.nodes.wait_unschedulable("user", f"Insufficient {resource}")
            return observed.absent("the field is dropped, and the node has no such resource")
        pool.nodes.wait_bound("user")
        name = namespace.get("Pod", "user")["status"]["extendedResourceClaimStatus"]["resourceClaimName"]
        (result,) = namespace.get("ResourceClaim", name)["status"]["allocation"]["devices"]["results"]
        assert result["driver"] == pool.driver and result["device"] != taken, result
        namespace.create(pool.nodes.pod("late", requests={resource: "1"}))
        pool.wait_refused("late")
    return observed.present()
