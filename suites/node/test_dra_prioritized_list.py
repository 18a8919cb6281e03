import pytest

from . import dra


@pytest.mark.behaviour(
    "node/dra-prioritized-list",
    gate="DRAPrioritizedList",
    alpha="1.33",
    default="1.34",
    stable="1.36",
    docs=[dra.DOCS, "https://kep.k8s.io/4816"],
    seconds=4,
    **dra.MARKER,
)
def test_dra_prioritized_list(cluster, namespace, observed):
    """A request with firstAvailable MUST get a device by the first of its subrequests that can be met."""
    if not dra.takes_claims(cluster, namespace):
        return observed.absent(dra.NO_CLAIMS)
    with dra.device_pool(cluster, namespace) as pool:
        empty = f"none.{pool.driver}"
        choices = {"best": empty, "good": pool.driver, "last": pool.driver}
        request = {
            "name": "gpu",
            "firstAvailable": [{"name": name, "deviceClassName": of} for name, of in choices.items()],
        }
        reply = namespace.try_create(pool.claim("flexible", request), dry_run=True)
        if reply.refused("spec.devices.requests", "Required value"):
            assert namespace.try_create(pool.claim("plain"), dry_run=True).ok
            return observed.absent("the list is dropped, and the request is refused as empty")
        cluster.create(pool.device_class(empty))
        pool.offer({"gpu-0": {}, "gpu-1": {}})
        pool.ask("flexible", request)
        assert pool.given("flexible")["request"] == "gpu/good"
    return observed.present()
