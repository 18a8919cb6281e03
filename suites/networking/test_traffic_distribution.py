import pytest

from .zones import FAR, zoned_service


@pytest.mark.behaviour(
    "networking/traffic-distribution",
    gate="ServiceTrafficDistribution",
    alpha="1.30",
    default="1.31",
    stable="1.33",
    needs=["controllers", "node", "cluster-changes"],
    docs=[
        "https://kubernetes.io/docs/concepts/services-networking/service/#traffic-distribution",
        "https://kep.k8s.io/4444",
    ],
    seconds=12,
)
def test_traffic_distribution(cluster, namespace, observed):
    """With trafficDistribution PreferClose, a client MUST reach only the backends of its own zone.

    The other zone is a Node without a kubelet, whose pod has the address of a real one. PreferSameZone and
    PreferSameNode belong to another gate.
    """
    with zoned_service(cluster, namespace) as service:
        reply = service.change(trafficDistribution="PreferClose")
        hints, reached = service.hints(), service.reached()

    if reply.dropped("spec.trafficDistribution"):
        assert (hints, reached) == ({}, {"near", "far"})
        return observed.absent("the field was dropped, and both zones answer")
    assert hints == {"near": [service.zone], "far": [FAR]}
    if reached == {"near", "far"}:
        return observed.absent("the slices have hints, but kube-proxy ignores them")
    assert reached == {"near"}
    return observed.present()
