import re

import pytest

from kubematrix.parts.fake_nodes import fake_nodes, taint_keys
from kubematrix.testing import Field, PodsWith, condition, dig

from .kubeadm import mark_control_plane

NEW, OLD = "node-role.kubernetes.io/control-plane", "node-role.kubernetes.io/master"
EXPRESSIONS = (
    "affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms[].matchExpressions[]"
)
COMMON = {
    "needs": ["controllers", "binaries", "machines", "cluster-changes"],
    "docs": ["https://kubernetes.io/docs/reference/labels-annotations-taints/", "https://kep.k8s.io/2067"],
    "breaking": True,
    "seconds": 5,
}


@pytest.fixture
def marked(cluster, namespace, tmp_path):
    """Nodes of which the only one has been through kubeadm's phase mark-control-plane, as the scheduler knows."""
    with fake_nodes(cluster, namespace) as nodes:
        mark_control_plane(cluster, tmp_path, nodes.names[0])
        nodes.wait_for_scheduler(nodes.names[0])
        yield nodes


def refusal(namespace, nodes, name, tolerated, **spec):
    """Why the scheduler leaves such a pod pending, or None if it binds it."""
    pod = nodes.pod(name, **spec)
    pod["spec"]["tolerations"] = [*pod["spec"]["tolerations"], *({"key": key} for key in tolerated)]
    namespace.create(pod)
    decided = namespace.wait("Pod", name, lambda pod: condition(pod, "PodScheduled"), "to be considered")
    return None if dig(decided, "spec.nodeName") else condition(decided, "PodScheduled")["message"]


def requiring(*keys):
    terms = [{"matchExpressions": [{"key": key, "operator": "Exists"}]} for key in keys]
    return {"nodeAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": {"nodeSelectorTerms": terms}}}


@pytest.mark.behaviour(
    "components/kubeadm-master-label-removed",
    default="1.24",
    affects=[
        PodsWith(f'nodeSelector."{OLD}"'),
        PodsWith(
            EXPRESSIONS,
            f'(?=.*"key":"{re.escape(OLD)}")(?=.*"operator":"(Exists|In)").*',
            unless=Field(f"{EXPRESSIONS}.key", re.escape(NEW)),
        ),
    ],
    harm="may-stop",
    remedy="Select node-role.kubernetes.io/control-plane.",
    **COMMON,
)
def test_master_label_removed(namespace, observed, marked):
    """A pod that selects the `master` label MUST stay off a Node that kubeadm marked as control plane."""

    def refused(name, **spec):
        return refusal(namespace, marked, name, [OLD, NEW], **spec)

    assert not refused("either", affinity=requiring(OLD, NEW))
    refusals = refused("selector", nodeSelector={OLD: ""}), refused("affinity", affinity=requiring(OLD))
    if not any(refusals):
        return observed.absent("it is bound")
    assert all("didn't match" in (why or "") for why in refusals), refusals
    assert not refused("new", nodeSelector={NEW: ""})
    for hit, control in (("selector", "new"), ("affinity", "either")):
        observed.affected(namespace.get("Pod", hit), control=namespace.get("Pod", control))
    return observed.present()


@pytest.mark.behaviour(
    "components/kubeadm-master-taint-removed",
    default="1.25",
    remedy="Let scripts remove the taint node-role.kubernetes.io/control-plane: kubectl taint fails on a missing one.",
    **COMMON,
)
def test_master_taint_removed(cluster, namespace, observed, marked):
    """A pod that tolerates only the `control-plane` taint MUST be bound to a Node that kubeadm marked as such."""
    taints = taint_keys(cluster.get("Node", marked.names[0]))
    assert "taint" in (refusal(namespace, marked, "plain", []) or "")
    if why := refusal(namespace, marked, "new", [NEW]):
        assert OLD in taints and not refusal(namespace, marked, "both", [OLD, NEW]), why
        return observed.absent("the master taint keeps it off")
    assert OLD not in taints
    return observed.present()
