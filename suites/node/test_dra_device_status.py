import pytest

from . import dra


@pytest.mark.behaviour(
    "node/dra-device-status",
    gate="DynamicResourceAllocation",
    covers="DRAResourceClaimDeviceStatus",
    alpha="1.33",
    default="1.34",
    docs=[dra.DOCS, "https://kep.k8s.io/4817"],
    seconds=4,
    **dra.MARKER | {"also_gates": ("DRAResourceClaimDeviceStatus",)},
)
def test_dra_device_status(cluster, namespace, observed):
    """A claim MUST keep what a driver reports in status.devices, and only for a device that it was allocated.

    Its own gate is on from 1.33, a minor before the claims are, so the claims decide.
    """
    if not dra.takes_claims(cluster, namespace):
        return observed.absent(dra.NO_CLAIMS)
    network = {"interfaceName": "net7", "ips": ["192.0.2.7/24"], "hardwareAddress": "02:00:00:00:00:07"}
    status = {"conditions": [dra.true_condition("Ready")], "networkData": network}
    with dra.device_pool(cluster, namespace) as pool:
        devices = {"nic-0": {}, "nic-1": {}}
        pool.offer(devices)
        pool.ask("user")
        own = pool.given("user")["device"]
        (other,) = devices.keys() - {own}
        reply = pool.report("user", own, **status)
        if reply.dropped("status.devices"):
            return observed.absent("the field is dropped")
        reply.require()
        refusal = pool.report("user", other, **status)
        assert refusal.refused("status.devices", "must be an allocated device"), refusal
        (stored,) = namespace.get("ResourceClaim", "user")["status"]["devices"]
        assert stored.items() >= (status | {"device": own}).items()
    return observed.present()
