import pytest

from kubematrix.parts.cloud_provider import cloud_provider
from kubematrix.testing import dig

from .balancing import ask_backend, create_balanced_service, wait_for_address, wait_for_pod_behind


@pytest.mark.behaviour(
    "cloud/load-balancer-provisioned",
    needs=["controllers", "node", "cluster-changes", "machines"],
    follows="control-plane",
    docs=[
        "https://kubernetes.io/docs/concepts/services-networking/service/#loadbalancer",
        "https://kep.k8s.io/2392",
        "https://kep.k8s.io/980",
    ],
    seconds=8,
)
def test_load_balancer_provisioned(cluster, namespace, observed):
    """A LoadBalancer Service MUST wait for a provider, and then carry traffic on its node port and the given address.

    The provider is our stand-in: the address, the finalizer and the balancer's removal are its work, and say nothing of
    a vendor's. Kubernetes' part is the node port, kube-proxy's forwarding of both, and making no balancer itself.
    """
    node_port = create_balanced_service(namespace)["spec"]["ports"][0]["nodePort"]
    namespace.create(namespace.web_pod("web", labels={"app": "web"}))
    namespace.start(namespace.pod("client"))

    def wait_for_answer(host):
        url = f"http://{host}/"
        namespace.until(f"an answer from {url}", lambda: namespace.fetch("client", url).stdout == "web\n")

    # By the time that it carries traffic, the cluster's own controllers have seen the Service.
    wait_for_answer("web")
    unprovided = namespace.get("Service", "web")
    assert not dig(unprovided, "status.loadBalancer.ingress") and not dig(unprovided, "metadata.finalizers")

    with cloud_provider(cluster, namespace) as provider:
        wait_for_answer(wait_for_address(namespace))
        backend = next(iter(provider.balancers["web"].backends.values()))
        wait_for_pod_behind(namespace, provider, backend, node_port)

        since = {"resourceVersion": namespace.get("Service", "web")["metadata"]["resourceVersion"]}
        namespace.delete("Service", "web")
        change = next(namespace.api.watch(namespace.path("Service"), params=since))
        held = change["type"] == "MODIFIED" and dig(change, "object.metadata.deletionTimestamp")
        assert held, f"the Service did not wait for its balancer's removal: {change}"
        namespace.wait_gone("Service", "web")
        namespace.until(
            "the node port to refuse",
            lambda: ask_backend(provider, backend, node_port),
            lambda answer: answer[1].startswith("ConnectionRefusedError"),
        )
    wait_for_answer(f"{namespace.get('Pod', 'web')['status']['podIP']}:8080")
    return observed.present()
