import ipaddress
import secrets

import pytest

from ..verbs import take_the_verbs
from .absence import is_unserved

UNUSED = {4: ipaddress.ip_network("198.18.244.0/28"), 6: ipaddress.ip_network("2001:db8:244::/112")}
"""By family, from the ranges that are reserved for benchmarks and for documentation."""
ADDRESSES = ipaddress.ip_network("2001:db8:245::/64")
CONDITIONS = [
    {"conditions": [{"type": step, "status": "True", "reason": step, "lastTransitionTime": "2020-01-01T00:00:00Z"}]}
    for step in ("Put", "Patched")
]


def harmless_range(default):
    """One that gives no Service an address of ours: of a family that the cluster lacks, or else within its own."""
    ranges = {one.version: one for one in map(ipaddress.ip_network, default)}
    if lacking := UNUSED.keys() - ranges.keys():
        return UNUSED[min(lacking)]
    return ipaddress.ip_network((ranges[4].broadcast_address, max(28, ranges[4].prefixlen)), strict=False)


@pytest.mark.behaviour(
    "core/service-range-verbs",
    gate="MultiCIDRServiceAllocator",
    default="1.33",
    stable="1.33",
    needs="cluster-changes",
    uses="watches",
    docs="https://kubernetes.io/docs/tasks/network/extend-service-ip-ranges/",
    seconds=12,
)
def test_service_range_verbs(cluster, namespace, observed):
    """ServiceCIDR and IPAddress MUST take the verbs in networking.k8s.io/v1, and the range `kubernetes` MUST exist.

    networking/service-cidr shows their effect.
    """
    if is_unserved(cluster, "networking.k8s.io", ("v1",), "servicecidrs"):
        return observed.absent("ServiceCIDR is not served in v1")
    if not (default := cluster.find("ServiceCIDR", "kubernetes")):
        return observed.absent("there is no range `kubernetes`, as under the old allocator")
    own = ipaddress.ip_address(cluster.in_namespace("default").get("Service", "kubernetes")["spec"]["clusterIP"])
    cidrs = default["spec"]["cidrs"]
    assert any(own in ipaddress.ip_network(cidr) for cidr in cidrs), (
        f"the range `kubernetes` should hold the API's own address {own}, but is {cidrs}"
    )

    def address(name):
        parent = {"group": "kubematrix.test", "resource": "samples", "namespace": namespace.name, "name": "as-made"}
        return {"kind": "IPAddress", "metadata": {"name": name}, "spec": {"parentRef": parent}}

    take_the_verbs(cluster, namespace, lambda _: address(str(ADDRESSES[secrets.randbits(64)])))
    reply = cluster.try_create(address(namespace.name), dry_run=True)
    assert reply.refused("metadata.name"), f"an IPAddress whose name is no address should be refused, but: {reply}"

    manifest = {"kind": "ServiceCIDR", "spec": {"cidrs": [str(harmless_range(cidrs))]}}
    # networking/service-cidr-status-ignored shows from when the main resource ignores a status.
    take_the_verbs(cluster, namespace, manifest, statuses=CONDITIONS, ignores_status=False)
    return observed.present()
