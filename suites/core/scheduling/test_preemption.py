import pytest

from kubematrix.parts.fake_nodes import fake_nodes
from kubematrix.testing import NotRun, dig

from ...samples import thing
from .placement import NEEDS, SECONDS, is_leaving, is_unschedulable, node_of, wait_turned_down
from .preempting import DOCS, SLOT, fill, priority_classes, wait_victims

CRITICAL = "system-cluster-critical"
SEAT = "kubematrix.test/seat"
"""As SLOT, for the ReplicaSets' pods."""


def check_single_pods(namespace, nodes, classes):
    # In this order, the lowest pod is neither the oldest nor the newest.
    residents = ["middle", "lowest", "low", "high"]
    fill(namespace, nodes, {rank: classes[rank] for rank in residents})

    def create(name, priority):
        namespace.create(nodes.pod(name, requests={SLOT: "1"}, priorityClassName=priority))

    def assert_holders(wanted, when):
        pods = namespace.list("Pod")
        found = {pod["metadata"]["name"] for pod in pods if dig(pod, "spec.nodeName") and not is_leaving(pod)}
        assert found == set(wanted), f"{when}, the node should hold {sorted(wanted)}, but holds {sorted(found)}"

    create("humble", classes["lowest"])
    nominated = dig(wait_turned_down(namespace, "humble", SLOT), "status.nominatedNodeName")
    assert not nominated, f"a pod of the lowest priority should displace nobody, but is nominated for {nominated}"
    assert_holders(residents, "after a pod of the lowest priority")

    for name, priority, victim in (("urgent", classes["urgent"], "lowest"), ("critical", CRITICAL, "low")):
        create(name, priority)
        victims = wait_victims(namespace, name)
        assert victims == [victim], f"the pod {name} should displace {victim} alone, but displaces {victims}"
        namespace.delete("Pod", victim, grace_seconds=0)
        node_of(namespace, name)
        residents[residents.index(victim)] = name
        assert_holders(residents, f"after the pod {name}")
    wait_turned_down(namespace, "humble", SLOT)


def check_replica_sets(namespace, nodes, classes):
    def create(rank, replicas, seats):
        options = {"priorityClassName": classes[rank], "restartPolicy": "Always", "terminationGracePeriodSeconds": 0}
        spec = nodes.pod(rank, requests={SEAT: str(seats)}, **options)["spec"]
        own = {"selector": {"matchLabels": {"rank": rank}}, "replicas": replicas}
        own["template"] = {"metadata": {"labels": {"rank": rank}}, "spec": spec}
        namespace.create(thing("ReplicaSet", spec=own)(namespace, rank))

    def wait_pods(rank, *wanted):
        """Returns their names."""

        def states():
            return {
                pod["metadata"]["name"]: "bound" if dig(pod, "spec.nodeName") else is_unschedulable(pod) and "refused"
                for pod in namespace.list("Pod", labels={"rank": rank})
            }

        what = f"the pods of the ReplicaSet {rank} to be {', '.join(wanted)}"
        return set(namespace.until(what, states, lambda found: tuple(found.values()) == wanted, seconds=SECONDS))

    create("middle", 2, 1)
    create("low", 2, 1)
    spared, doomed = wait_pods("middle", "bound", "bound"), wait_pods("low", "bound", "bound")
    create("urgent", 1, 2)
    wait_pods("urgent", "bound")
    replacements, left = wait_pods("low", "refused", "refused"), wait_pods("middle", "bound", "bound")
    assert not replacements & doomed, f"the displaced pods {doomed} should be replaced, but there are {replacements}"
    assert left == spared, f"the pods {spared} of middle priority should be left alone, but there are {left}"
    for rank in ("low", "middle", "urgent"):
        namespace.delete("ReplicaSet", rank)


@pytest.mark.behaviour(
    "core/preemption",
    needs=NEEDS,
    uses=("scheduler", "built-in-admission", "workload-controllers"),
    docs=DOCS,
    seconds=8,
)
def test_preemption(cluster, namespace, observed):
    """On a full node, a pod of higher priority, and a critical one, MUST displace the lowest pods and no others.

    That holds too where a ReplicaSet replaces the victims. A pod of the lowest priority displaces nobody, and stays
    pending.
    """
    critical = namespace.try_create(namespace.pod("dry", priorityClassName=CRITICAL), dry_run=True)
    if "insufficient quota to match these scopes" in critical.message and not cluster.disposable:
        raise NotRun(f"the cluster's own policy keeps critical pods out of this namespace: {critical.message}")
    classes = priority_classes(cluster, namespace, "lowest", "low", "middle", "high", "urgent")
    with fake_nodes(cluster, namespace, resources={SLOT: "4", SEAT: "4"}) as nodes:
        check_single_pods(namespace, nodes, classes)
        check_replica_sets(namespace, nodes, classes)
    return observed.present()
