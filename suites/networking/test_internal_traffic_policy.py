import pytest

from .zones import split_service


@pytest.mark.behaviour(
    "networking/internal-traffic-policy",
    gate="ServiceInternalTrafficPolicy",
    alpha="1.21",
    default="1.22",
    stable="1.26",
    needs=["controllers", "node", "cluster-changes"],
    docs=[
        "https://kubernetes.io/docs/concepts/services-networking/service-traffic-policy/",
        "https://kep.k8s.io/2086",
    ],
    seconds=15,
)
def test_internal_traffic_policy(cluster, namespace, observed):
    """With internalTrafficPolicy Local, a client MUST reach only the backends on its node, and nothing if it has none.

    The other node is a Node without a kubelet, whose pod has the address of a real one.
    """
    with split_service(cluster, namespace) as service:
        reply = service.change(internalTrafficPolicy="Local")
        reached = service.reached()
        if reached == {"near", "far"}:
            why = (
                "the field is dropped"
                if reply.dropped("spec.internalTrafficPolicy")
                else "kube-proxy ignores the field"
            )
            return observed.absent(f"{why}, and both nodes answer")
        assert reached == {"near"}

        namespace.patch("Pod", "near", {"metadata": {"labels": {"app": None}}})
        left = namespace.until("the near backend to be left out", service.ask, lambda name: name != "near")
        assert not left and not service.ask(), "the client was sent to another node"
        service.change(internalTrafficPolicy="Cluster")
        assert service.ask() == "far"
    return observed.present()
