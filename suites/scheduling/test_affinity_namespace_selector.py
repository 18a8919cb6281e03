import pytest

from kubematrix.parts.fake_nodes import fake_nodes
from kubematrix.testing import dig

from .placing import decision, preferring, required

ANCHOR, TEAM = {"role": "anchor"}, "kubematrix.test/team"
SELECTOR = "spec.affinity.podAffinity.requiredDuringSchedulingIgnoredDuringExecution[0].namespaceSelector"


@pytest.mark.behaviour(
    "scheduling/affinity-namespace-selector",
    gate="PodAffinityNamespaceSelector",
    alpha="1.21",
    default="1.22",
    stable="1.24",
    needs=["controllers", "cluster-changes"],
    docs="https://kep.k8s.io/2249",
    seconds=3,
)
def test_affinity_namespace_selector(cluster, namespace, observed):
    """Pod affinity with a namespaceSelector MUST find its pods in the namespaces that it selects, and in no others."""
    elsewhere = cluster.new_namespace({TEAM: namespace.name})
    with fake_nodes(cluster, namespace, 2) as nodes:
        anchored, preferred = nodes.names
        elsewhere.create(elsewhere.pod("anchor", labels=ANCHOR, nodeName=anchored, **nodes.placement))

        def attempt(name, team):
            near = required("podAffinity", ANCHOR, namespaceSelector={"matchLabels": {TEAM: team}})
            stored = namespace.create(nodes.pod(name, affinity=preferring(preferred) | near))
            return dig(stored, SELECTOR), decision(namespace, name, "pod affinity")

        assert not attempt("control", f"not-{namespace.name}")[1], "a namespace that is not selected counts"
        selector, node = attempt("follower", namespace.name)
        if not selector and not node:
            return observed.absent("the field is dropped, and only the pod's own namespace is searched")
        assert node == anchored
    return observed.present()
