import pytest

from kubematrix.parts.cloud_provider import EXCLUDED, cloud_provider

from .balancing import ask_backend, create_balanced_service, wait_for_address, wait_for_pod_behind


@pytest.mark.behaviour(
    "cloud/load-balancer-backend-sync",
    needs=["controllers", "node", "multi-node", "cluster-changes", "machines"],
    follows="control-plane",
    docs=[
        "https://kubernetes.io/docs/tasks/access-application-cluster/create-external-load-balancer/",
        "https://kep.k8s.io/1143",
    ],
    seconds=8,
)
def test_load_balancer_backend_sync(cluster, namespace, observed):
    """When a balancer drops the pod's node, the others MUST carry its traffic, or with the policy Local fail its check.

    Which nodes a balancer uses is decided by the library that its provider was built with, which honours the exclusion
    label from 1.19, whatever the cluster's version. Here our stand-in decides, and nothing is claimed about that.
    """
    node_port = create_balanced_service(namespace)["spec"]["ports"][0]["nodePort"]
    host = cluster.nodes()[-1]["metadata"]["name"]
    namespace.start(namespace.web_pod("web", labels={"app": "web"}, nodeName=host))

    with cloud_provider(cluster, namespace) as provider:
        wait_for_address(namespace)
        everywhere = provider.balancers["web"].backends
        wait_for_pod_behind(namespace, provider, everywhere[host], node_port)

        cluster.patch("Node", host, {"metadata": {"labels": {EXCLUDED: "true"}}})
        try:
            others = cluster.until(
                f"our balancer to drop {host}",
                lambda: provider.balancers["web"].backends,
                lambda backends: backends and host not in backends,
            )
            for address in others.values():
                wait_for_pod_behind(namespace, provider, address, node_port)
        finally:
            cluster.patch("Node", host, {"metadata": {"labels": {EXCLUDED: None}}})

        local = namespace.patch("Service", "web", {"spec": {"externalTrafficPolicy": "Local"}})
        port = local["spec"]["healthCheckNodePort"]
        namespace.until(
            "only the pod's node to pass the health check",
            lambda: {name: ask_backend(provider, address, port)[0] for name, address in everywhere.items()},
            lambda statuses: statuses == dict.fromkeys(others, 503) | {host: 200},
        )
    return observed.present()
