import pytest

from kubematrix.parts.fake_nodes import fake_nodes
from kubematrix.testing import dig

from .placing import decision, required

APP = {"app": "apart"}
TERM = "spec.affinity.podAntiAffinity.requiredDuringSchedulingIgnoredDuringExecution[0]"


@pytest.mark.behaviour(
    "scheduling/affinity-match-label-keys",
    gate="MatchLabelKeysInPodAffinity",
    alpha="1.29",
    default="1.31",
    stable="1.33",
    needs=["controllers", "cluster-changes"],
    docs="https://kep.k8s.io/3633",
    seconds=2,
)
def test_affinity_match_label_keys(cluster, namespace, observed):
    """Anti-affinity with matchLabelKeys MUST keep apart only the pods that share their values of those keys."""
    with fake_nodes(cluster, namespace) as nodes:
        affinity = required("podAntiAffinity", APP, matchLabelKeys=["version"])

        def attempt(name, version):
            stored = namespace.create(nodes.pod(name, labels=APP | {"version": version}, affinity=affinity))
            return dig(stored, TERM), decision(namespace, name, "anti-affinity")

        assert attempt("first", "v1")[1]
        assert not attempt("same", "v1")[1], "two pods of one version share the node"
        term, node = attempt("other", "v2")
        if "matchLabelKeys" not in term and not node:
            return observed.absent("the field is dropped, and another version is kept away too")
        assert node, "a pod of another version is kept away"
        assert dig(term, "labelSelector.matchExpressions") == [{"key": "version", "operator": "In", "values": ["v2"]}]
    return observed.present()
