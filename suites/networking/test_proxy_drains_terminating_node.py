import pytest

from kubematrix.parts.kube_proxy import HEALTH_PORT, local_page
from kubematrix.testing import Field, PodsWith, dig

from ..node.kubelet import first_node
from .forwarding import service
from .node_proxy import proxy_samples

# Only the key counts, so the effect is the mildest.
TAINT = {"key": "ToBeDeletedByClusterAutoscaler", "effect": "PreferNoSchedule"}
CHANGES = "kubeproxy_sync_proxy_rules_service_changes_total"
PROBE = "containers[].livenessProbe.httpGet"


@pytest.mark.behaviour(
    "networking/proxy-drains-terminating-node",
    gate="KubeProxyDrainingTerminatingNodes",
    alpha="1.28",
    default="1.30",
    stable="1.31",
    needs=["node", "machines", "cluster-changes"],
    follows="node",
    docs=[
        "https://kubernetes.io/docs/reference/networking/virtual-ips/#external-traffic-policy",
        "https://kep.k8s.io/3836",
    ],
    breaking=True,
    affects=PodsWith(f"{PROBE}.port", str(HEALTH_PORT), also=Field(f"{PROBE}.path", "/healthz")),
    harm="differs",
    remedy="Point kube-proxy's liveness probe at /livez, or it is restarted while its node is scaled down.",
    alone=True,  # balancers would take the node out
    seconds=3,
)
def test_proxy_drains_terminating_node(cluster, namespace, observed):
    """While its Node has the cluster autoscaler's deletion taint, kube-proxy MUST fail /healthz, but not /livez."""
    node = first_node(cluster)

    def status(path="/healthz"):
        return local_page(cluster.machine(node), HEALTH_PORT, path)[0]

    def changes():
        return sum(one.value for one in proxy_samples(cluster, node, CHANGES))

    def set_taints(*ours):
        others = [one for one in dig(cluster.get("Node", node), "spec.taints", []) if one["key"] != TAINT["key"]]
        cluster.patch("Node", node, {"spec": {"taints": [*others, *ours]}})

    cluster.until("kube-proxy to be healthy", status, lambda seen: seen == 200, judged=False)
    set_taints(TAINT)
    try:
        # Nodes and Services come by separate watches, so one later Service would prove little.
        for number in range(5):
            before = changes()
            namespace.create(service(f"later-{number}"))
            cluster.until("kube-proxy to see a later Service", changes, before.__lt__, judged=False)
        health, life = status(), status("/livez")
    finally:
        set_taints()
    if health == 200:
        return observed.absent("/healthz stays 200")
    assert (health, life) == (503, 200)
    cluster.until("/healthz to recover without the taint", status, lambda seen: seen == 200)

    def probing(path):
        return namespace.pod(
            "kube-proxy", container={"livenessProbe": {"httpGet": {"port": HEALTH_PORT, "path": path}}}
        )

    observed.affected(probing("/healthz"), control=probing("/livez"))
    return observed.present()
