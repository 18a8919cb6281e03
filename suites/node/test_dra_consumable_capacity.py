import pytest

from . import dra


@pytest.mark.behaviour(
    "node/dra-consumable-capacity",
    gate="DRAConsumableCapacity",
    alpha="1.34",
    default="1.36",
    docs=[dra.DOCS, "https://kep.k8s.io/5075"],
    seconds=4,
    **dra.MARKER,
)
def test_dra_consumable_capacity(cluster, namespace, observed):
    """A device with allowMultipleAllocations MUST serve several claims, each with its own share, up to its capacity."""
    if not dra.takes_claims(cluster, namespace):
        return observed.absent(dra.NO_CLAIMS)
    with dra.device_pool(cluster, namespace) as pool:

        def ask(name, amount):
            pool.ask(name, pool.request(capacity={"requests": {"lanes": amount}}))

        stored = pool.offer({"nic": {"allowMultipleAllocations": True, "capacity": {"lanes": {"value": "10"}}}})
        ask("first", "4")
        first = pool.given("first")
        ask("second", "4")
        if "allowMultipleAllocations" not in stored:
            pool.wait_refused("second")
            return observed.absent("the fields are dropped, and the first claim has the device to itself")
        second = pool.given("second")
        assert first["shareID"] != second["shareID"]
        assert first["consumedCapacity"] == second["consumedCapacity"] == {"lanes": "4"}
        ask("too-much", "3")
        pool.wait_refused("too-much")
        ask("the-rest", "2")
        pool.given("the-rest")
    return observed.present()
