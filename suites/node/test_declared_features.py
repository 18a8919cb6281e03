import pytest

from kubematrix.parts.fake_nodes import fake_nodes
from kubematrix.testing import PodsWith, dig

FEATURE = "RestartAllContainersOnContainerExits"
RULE = {"action": "RestartAllContainers", "exitCodes": {"operator": "In", "values": [42]}}


@pytest.mark.behaviour(
    "node/declared-features",
    gate="NodeDeclaredFeatures",
    also_gates=FEATURE,
    alpha="1.35",
    default="1.36",
    stable="1.37",
    needs=["controllers", "cluster-changes"],
    wants_node=True,
    breaking=True,
    remedy="Upgrade virtual and older nodes that have no status.declaredFeatures, "
    "or they get no pods that use a feature which must be declared.",
    affects=PodsWith("containers[].restartPolicyRules[].action", RULE["action"]),
    docs="https://kep.k8s.io/5328",
    seconds=4,
)
def test_declared_features(cluster, namespace, observed):
    """A kubelet MUST declare its features, and a pod that takes one MUST stay off a node that doesn't declare it."""

    def declare(feature):
        status = {"status": {"declaredFeatures": [feature]}}
        return cluster.try_patch("Node", nodes.names[0], status, subresource="status")

    with fake_nodes(cluster, namespace) as nodes:
        if declare("SomethingElse").dropped("status.declaredFeatures"):
            return observed.absent("the field is dropped from a Node's status")
        plain = nodes.pod("plain")
        demanding = nodes.pod("demanding", container={"restartPolicy": "Never", "restartPolicyRules": [RULE]})
        if (reply := namespace.try_create(demanding)).refused("spec.containers", "Unsupported value"):
            return observed.absent(f"no pod may use {FEATURE}")
        reply.require()
        namespace.create(plain)
        nodes.wait_bound("plain")
        nodes.wait_unschedulable("demanding", "didn't match Pod's required features")
        declare(FEATURE).require()
        nodes.wait_bound("demanding")
    observed.affected(demanding, control=plain)
    cluster.require("node")
    declared = dig(cluster.nodes()[0], "status.declaredFeatures")
    if not declared:
        return observed.absent("the scheduler heeds the field, but the kubelet declares nothing")
    assert FEATURE in declared
    return observed.present()
