import pytest

from .zones import FAR, split_service

FIELD = "spec.trafficDistribution"


@pytest.mark.behaviour(
    "networking/prefer-same-node",
    gate="PreferSameTrafficDistribution",
    alpha="1.33",
    default="1.34",
    stable="1.35",
    needs=["controllers", "node", "cluster-changes"],
    docs=[
        "https://kubernetes.io/docs/concepts/services-networking/service/#traffic-distribution",
        "https://kep.k8s.io/3015",
    ],
    seconds=12,
)
def test_prefer_same_node(cluster, namespace, observed):
    """PreferSameNode MUST keep a client to its node's backends while there are any, and PreferSameZone give zone hints.

    The other node is a Node without a kubelet, whose pod has the address of a real one.
    """
    with split_service(cluster, namespace) as service:
        by_zone = service.try_change(trafficDistribution="PreferSameZone")
        zone_hints = service.hints().get("far"), service.hints("forNodes")
        by_node = service.try_change(trafficDistribution="PreferSameNode")
        if all(reply.refused(FIELD, "Unsupported value") or reply.dropped(FIELD) for reply in (by_zone, by_node)):
            return observed.absent("the field is dropped" if by_node.ok else "both values are refused")
        assert by_zone.ok and by_node.ok, (by_zone, by_node)
        assert zone_hints == ([FAR], {})
        near, far = (namespace.get("Pod", name)["spec"]["nodeName"] for name in ("near", "far-double"))
        assert service.hints("forNodes") == {"near": [near], "far": [far]}
        if (reached := service.reached()) == {"near", "far"}:
            return observed.absent("the slices have hints, but kube-proxy ignores them")
        assert reached == {"near"}

        namespace.patch("Pod", "near", {"metadata": {"labels": {"app": None}}})
        namespace.until("the other node to take over", service.ask, lambda name: name == "far")
    return observed.present()
