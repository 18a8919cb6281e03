import ipaddress

import pytest

from kubematrix.testing import dig, has_condition

from .service_ranges import ignores_ranges


@pytest.mark.behaviour(
    "networking/service-cidr-overlap",
    gate="MultiCIDRServiceAllocator",
    alpha="1.29",
    default="1.33",
    stable="1.33",
    needs=["controllers", "node", "cluster-changes"],
    follows="control-plane",
    docs=["https://kubernetes.io/docs/tasks/network/extend-service-ip-ranges/", "https://kep.k8s.io/1880"],
)
def test_service_cidr_overlap(cluster, namespace, observed):
    """A ServiceCIDR MUST be accepted though it overlaps another one, the pods' range or the nodes' subnet, and an
    address within the overlap MUST NOT be given out twice.

    Some providers refuse the last two by a rule of their own. Those two are tried as dry runs only, as a Service could
    otherwise be given the address of a pod or a node.
    """

    def try_range(address, *, dry_run):
        smallest = ipaddress.ip_network(address).supernet(2)
        return cluster.try_create("service-cidr.yaml", dry_run=dry_run, name=namespace.name, cidr=str(smallest))

    if not cluster.serves("ServiceCIDR"):
        assert cluster.api.get("/apis/networking.k8s.io/v1/servicecidrs").status == 404
        return observed.absent("there is no ServiceCIDR")
    if ignores_ranges(cluster):
        outside = namespace.try_create("service.yaml", dry_run=True, name="outside", cluster_ip="198.18.241.5")
        assert "not in the valid range" in outside.message, f"the default range is missing: {outside}"
        return observed.absent("ServiceCIDR is served, but the API server has not made its own")

    pod = namespace.start(namespace.pod("neighbour"))
    for field in ("status.podIP", "status.hostIP"):
        try_range(dig(pod, field), dry_run=True).require()

    # Whatever this range hands out belongs to the cluster's first range too.
    taken = cluster.in_namespace("default").get("Service", "kubernetes")["spec"]["clusterIP"]
    try_range(taken, dry_run=False).require()
    cluster.wait("ServiceCIDR", namespace.name, lambda found: has_condition(found, "Ready"), "to be ready")
    assert has_condition(cluster.get("ServiceCIDR", "kubernetes"), "Ready")
    for _ in range(20):  # the server asks either of the two ranges, by chance
        twice = namespace.try_create("service.yaml", name="twice", cluster_ip=taken)
        assert twice.refused("spec.clusterIPs", "already allocated"), f"an address was given out twice: {twice}"
    return observed.present()
