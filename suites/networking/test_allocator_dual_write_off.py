import re

import pytest

from kubematrix.testing import metric_samples

from .own_services import own_services

SERVICES = 5
# Old releases name the Go type, which the two bitmaps share.
ADDRESSES, PORTS = "serviceipallocations|RangeAllocation", "servicenodeportallocations|RangeAllocation"


def writes(api, bitmap):
    samples = metric_samples(api.quiet.get("/metrics").text, "etcd_request_duration_seconds_count")
    updates = (one for one in samples if one.labels["operation"] == "update")
    return sum(one.value for one in updates if re.search(bitmap, " ".join(one.labels.values())))


@pytest.mark.behaviour(
    "networking/allocator-dual-write-off",
    gate="DisableAllocatorDualWrite",
    also_gates="MultiCIDRServiceAllocator",
    alpha="1.33",
    default="1.34",
    stable="1.34",
    needs=["binaries"],
    docs="https://kep.k8s.io/1880",
    breaking=True,
    remedy="Upgrade and roll back one minor at a time: an API server of 1.32 or older could give an address out twice.",
    apart=True,
    seconds=10,
)
def test_allocator_dual_write_off(cluster, observed):
    """A new Service's address MUST be recorded as an IPAddress alone, and no longer in the old bitmap in etcd.

    The writes are counted by the API server's own metrics. The gate came in 1.31, while the new allocator was off.
    """
    with own_services(cluster, {}) as (api, try_create):

        def cost(bitmap, **spec):
            before = writes(api, bitmap)
            made = [try_create(f"{spec['type'].lower()}-{number}", **spec).require() for number in range(SERVICES)]
            return writes(api, bitmap) - before, made[-1]["spec"]["clusterIP"]

        written, address = cost(ADDRESSES, type="ClusterIP")
        if written >= SERVICES:
            return observed.absent(f"{SERVICES} Services took {written:.0f} writes of the bitmap")
        assert cost(PORTS, type="NodePort")[0] >= SERVICES, "the metric doesn't show the node ports' bitmap either"
        assert written == 0
        recorded = api.get(f"/apis/networking.k8s.io/v1/ipaddresses/{address}").require()
    assert recorded["spec"]["parentRef"]["name"] == f"clusterip-{SERVICES - 1}"
    return observed.present()
