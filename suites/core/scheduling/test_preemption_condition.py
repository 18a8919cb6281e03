import pytest

from kubematrix.parts.fake_nodes import fake_nodes
from kubematrix.testing import condition

from .placement import NEEDS, is_leaving, node_of
from .preempting import SLOT, fill, priority_classes, wait_victims

REASONS = "PreemptionByScheduler", "PreemptionByKubeScheduler"
"""The second is that of the first releases."""


@pytest.mark.behaviour(
    "core/preemption-condition",
    gate="PodDisruptionConditions",
    alpha="1.25",
    default="1.26",
    stable="1.31",
    needs=NEEDS,
    uses=("scheduler", "built-in-admission"),
    docs="https://kubernetes.io/docs/concepts/workloads/pods/disruptions/#pod-disruption-conditions",
    seconds=2,
)
def test_preemption_condition(cluster, namespace, observed):
    """A pod that the scheduler displaces MUST carry the condition DisruptionTarget, and a spared one MUST NOT."""
    classes = priority_classes(cluster, namespace, "victim", "spared", "urgent")
    urgent = classes.pop("urgent")
    with fake_nodes(cluster, namespace, resources={SLOT: "2"}) as nodes:
        fill(namespace, nodes, classes)
        namespace.create(nodes.pod("urgent", requests={SLOT: "1"}, priorityClassName=urgent))
        victims = wait_victims(namespace, "urgent")
        assert victims == ["victim"], f"the lowest pod alone should be displaced, but {victims} are"
        victim = condition(namespace.get("Pod", "victim"), "DisruptionTarget")
        # Only with the binding has the scheduler done all that it will for this pod.
        namespace.delete("Pod", "victim", grace_seconds=0)
        node_of(namespace, "urgent")
        spared = namespace.get("Pod", "spared")
    assert not is_leaving(spared) and not condition(spared, "DisruptionTarget"), (
        f"the spared pod should stay without DisruptionTarget, but has {spared['metadata']} and {spared['status']}"
    )
    if not victim:
        return observed.absent("the victim is deleted with no such condition")
    assert victim["status"] == "True" and victim.get("reason") in REASONS, (
        f"the victim's DisruptionTarget should be true, for {REASONS[0]}, but is {victim}"
    )
    return observed.present()
