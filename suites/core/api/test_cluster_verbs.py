import pytest

from kubematrix.parts.fake_nodes import GROUP

from ..verbs import CONDITIONS, take_the_verbs
from .absence import is_unserved

DOCS = "https://kubernetes.io/docs/reference/kubernetes-api/cluster-resources/"


@pytest.mark.behaviour(
    "core/cluster-verbs", needs="cluster-changes", uses=("namespace-controller", "watches"), docs=DOCS, seconds=9
)
def test_cluster_verbs(cluster, namespace, observed):
    """Namespace, Node, PriorityClass and RuntimeClass MUST take the verbs, but Namespaces no collection delete.

    A PriorityClass takes a new description, and refuses a new value.
    """
    # A cloud's controller deletes a Node that isn't ready and has no machine. The taint keeps pods away.
    node = {
        "kind": "Node",
        "spec": {"taints": [{"key": GROUP, "value": namespace.name, "effect": "NoSchedule"}]},
        "status": {"conditions": [{"type": "Ready", "status": "True"}]},
    }
    statuses = [{"nodeInfo": {"machineID": step}} for step in ("put", "patched")]
    take_the_verbs(cluster, namespace, node, change={"spec": {"unschedulable": True}}, statuses=statuses)

    priority = {"kind": "PriorityClass", "value": -41, "description": "as made"}
    take_the_verbs(cluster, namespace, priority, change={"description": "as changed"})
    cluster.create(priority | {"metadata": {"name": namespace.name}})
    reply = cluster.try_patch("PriorityClass", namespace.name, {"value": -43})
    assert reply.refused("value") or reply.refused("Value"), f"a PriorityClass should keep its value, but: {reply}"

    runtime = {"kind": "RuntimeClass", "handler": "kubematrix-none"}
    take_the_verbs(cluster, namespace, runtime, change={"scheduling": {"nodeSelector": {GROUP: namespace.name}}})

    def finalize(name):
        if not cluster.offers("controllers"):
            emptied = cluster.get("Namespace", name) | {"spec": {}}
            cluster.api.request("PUT", cluster.path("Namespace", name, "finalize"), emptied).require()

    take_the_verbs(cluster, namespace, {"kind": "Namespace"}, statuses=CONDITIONS, collection=False, release=finalize)
    resources = cluster.api.quiet.get("/api/v1").require()["resources"]
    (verbs,) = (resource["verbs"] for resource in resources if resource["name"] == "namespaces")
    assert "deletecollection" not in verbs, f"Namespaces should have no collection delete, but have {verbs}"
    return observed.present()


@pytest.mark.behaviour(
    "core/cluster-verbs-ingress-class", default="1.18", needs="cluster-changes", uses="watches", docs=DOCS, seconds=1
)
def test_ingress_class_verbs(cluster, namespace, observed):
    """IngressClass MUST take the verbs."""
    if is_unserved(cluster, "networking.k8s.io", ("v1", "v1beta1"), "ingressclasses"):
        return observed.absent("IngressClass is not served")
    manifest = {"kind": "IngressClass", "spec": {"controller": "kubematrix.test/none"}}
    parameters = {"apiGroup": "kubematrix.test", "kind": "Sample", "name": "changed"}
    take_the_verbs(cluster, namespace, manifest, change={"spec": {"parameters": parameters}})
    return observed.present()
