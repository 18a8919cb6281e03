import pytest

from kubematrix.testing import Field, ObjectsWith

from . import dra


@pytest.mark.behaviour(
    "node/dra-partitionable-devices",
    gate="DRAPartitionableDevices",
    alpha="1.33",
    default="1.36",
    docs=[dra.DOCS, "https://kep.k8s.io/4815"],
    seconds=4,
    breaking=True,
    remedy="Users of the alpha: from 1.35 a ResourceSlice has sharedCounters or devices, and not both. "
    "Delete those that have both before the upgrade, and update the driver.",
    affects=ObjectsWith("spec.sharedCounters[]", kind="ResourceSlice", also=Field("spec.devices[]")),
    harm="may-stop",
    **dra.MARKER,
)
def test_dra_partitionable_devices(cluster, namespace, observed):
    """Devices that draw on one counter set MUST be allocated only while the counters last."""
    if not dra.takes_claims(cluster, namespace):
        return observed.absent(dra.NO_CLAIMS)

    def memory(amount):
        return {"counters": {"memory": {"value": amount}}}

    def partition(size, amount):
        return {
            "attributes": {"size": {"string": size}},
            "consumesCounters": [{"counterSet": "card", **memory(amount)}],
        }

    devices = {"whole": partition("whole", "6Gi"), "left": partition("half", "3Gi"), "right": partition("half", "3Gi")}
    counters = [{"name": "card", **memory("6Gi")}]
    with dra.device_pool(cluster, namespace) as pool:

        def ask(name, size):
            pool.ask(name, pool.request(where=f'attributes.size == "{size}"'))

        together = pool.slice(devices, sharedCounters=counters)
        apart = [pool.slice(devices, count=2), pool.slice({}, name="counters", count=2, sharedCounters=counters)]
        reply = cluster.try_create(together)
        if not reply.ok:
            assert reply.refused("spec", "only one of"), reply
            for one in apart:
                cluster.create(one)
        cluster.create(pool.device_class())
        ask("first", "half")
        first = pool.given("first")["device"]
        ask("greedy", "whole")
        if reply.dropped("spec.sharedCounters"):
            pool.given("greedy")
            return observed.absent("the counters are dropped, and the whole is allocated beside its half")
        pool.wait_refused("greedy")
        ask("second", "half")
        assert {first, pool.given("second")["device"]} == {"left", "right"}
        for name in ("first", "second"):
            namespace.delete("Pod", name, grace_seconds=0)
        assert pool.given("greedy")["device"] == "whole"
    observed.affected(together, control=apart[1])
    return observed.present()
