import pytest

from kubematrix.testing import Version, dig

from .slices import NOWHERE
from .zones import CPU, FAR, MODE, OLD_NAME, nodes_of_one_zone, zoned_service


def keeps_hints(namespace):
    if not namespace.serves("discovery.k8s.io/v1/EndpointSlice"):
        return False
    trial = namespace.render("networking/endpoint-slice.yaml", name="trial", address=NOWHERE)
    trial["endpoints"][0]["hints"] = {"forZones": [{"name": FAR}]}
    return dig(namespace.try_create(trial, dry_run=True).require(), "endpoints[0].hints")


@pytest.mark.behaviour(
    "networking/topology-mode-annotation",
    gate="TopologyAwareHints",
    default="1.27",
    needs=["controllers", "node", "cluster-changes"],
    docs=[
        "https://kubernetes.io/docs/concepts/services-networking/topology-aware-routing/",
        "https://kep.k8s.io/2433",
    ],
    alone=True,  # any ready node without a zone, such as another test's fake one, switches the hints off
    seconds=12,
)
def test_topology_mode_annotation(cluster, namespace, observed):
    """topology-mode: Auto MUST keep a Service's traffic in its zone, with no warning, and override trafficDistribution.

    It is an annotation of the Service, and not of the EndpointSlice as some vendors' notes have it. It was deprecated
    in 1.33, with no visible effect. Before 1.27 it was named topology-aware-hints.
    """
    nodes = nodes_of_one_zone(cluster)
    with zoned_service(cluster, namespace, CPU) as service:
        reply = service.change(annotations={MODE: "Auto"})
        assert not any("topology" in warning for warning in reply.warnings), reply.warnings
        hints, reached = service.hints(), service.reached()
        if reached == {"near", "far"}:
            if keeps_hints(namespace):
                service.change(annotations={MODE: None, OLD_NAME: "auto"})
                assert service.hints() == {"near": [service.zone], "far": [FAR]}, "the old name gives no hints either"
                proxy = Version.parse(nodes[0]["status"]["nodeInfo"]["kubeletVersion"])
                assert service.reached() == {"near"} or not proxy.at_least("1.24"), "kube-proxy ignores the hints"
            else:
                gate_is_on = cluster.gates.get("TopologyAwareHints", cluster.version.at_least("1.24"))
                assert not gate_is_on, "the API server drops hints, though their gate is on"
            return observed.absent(f"both zones answer, with the hints {hints}")
        assert (hints, reached) == ({"near": [service.zone], "far": [FAR]}, {"near"})

        # With fewer endpoints than zones, the annotation gives no hints, where the field would.
        namespace.delete("Pod", "far-double", grace_seconds=0)
        namespace.until("the hints to go", service.hints, lambda found: not found)
        if not service.change(trafficDistribution="PreferClose").dropped("spec.trafficDistribution"):
            assert not service.hints(), "trafficDistribution won over the annotation"
            service.change(annotations={MODE: None})
            assert service.hints() == {"near": [service.zone]}
    return observed.present()
