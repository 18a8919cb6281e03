import pytest

from kubematrix.testing import ObjectsWith

from .zones import CPU, FAR, OLD_NAME, nodes_of_one_zone, zoned_service


@pytest.mark.behaviour(
    "networking/topology-aware-hints",
    gate="TopologyAwareHints",
    alpha="1.21",
    default="1.24",
    stable="1.33",
    needs=["controllers", "node", "cluster-changes"],
    docs=[
        "https://kubernetes.io/docs/concepts/services-networking/topology-aware-routing/",
        "https://kep.k8s.io/2433",
    ],
    breaking=True,
    affects=ObjectsWith(f'metadata.annotations."{OLD_NAME}"', "[Aa]uto", kind="Service"),
    harm="differs",
    remedy="Check that each zone can carry its own traffic, or remove the annotation.",
    alone=True,  # any ready node without a zone, such as another test's fake one, switches the hints off
    seconds=12,
)
def test_topology_aware_hints(cluster, namespace, observed):
    """The annotation topology-aware-hints: auto MUST keep a Service's traffic in its zone.

    From 1.27 it is deprecated for topology-mode, and still works.
    """
    nodes_of_one_zone(cluster)
    with zoned_service(cluster, namespace, CPU) as service:
        control = namespace.get("Service", "web")
        subject = service.change(annotations={OLD_NAME: "auto"}).body
        hints, reached = service.hints(), service.reached()

    if (hints, reached) == ({}, {"near", "far"}):
        return observed.absent("there are no hints, and both zones answer")
    assert hints == {"near": [service.zone], "far": [FAR]}
    if reached == {"near", "far"}:
        return observed.absent("the slices have hints, but kube-proxy ignores them")
    assert reached == {"near"}
    observed.affected(subject, control=control)
    return observed.present()
