import pytest

from kubematrix.testing import dig

FIELD = "status.nominatedNodeName"


@pytest.mark.behaviour(
    "scheduling/nominated-node-cleared",
    gate="ClearingNominatedNodeNameAfterBinding",
    alpha="1.34",
    default="1.35",
    docs="https://kep.k8s.io/5278",
)
def test_nominated_node_cleared(namespace, observed):
    """Binding a pod MUST clear its nominatedNodeName, which MUST NOT be set again. Neither node exists."""

    def nominate(node):
        return namespace.try_patch("Pod", "pod", {"status": {"nominatedNodeName": node}}, subresource="status")

    nominated, target = f"{namespace.name}-nominated", f"{namespace.name}-target"
    namespace.create(namespace.pod("pod", schedulerName=namespace.name))
    assert dig(nominate(nominated).require(), FIELD) == nominated
    binding = {"apiVersion": "v1", "kind": "Binding", "metadata": {"name": "pod"}, "target": {"name": target}}
    namespace.api.request("POST", namespace.path("Pod", "pod", "binding"), binding).require()
    bound, again = namespace.get("Pod", "pod"), nominate(target)
    namespace.delete("Pod", "pod", grace_seconds=0)

    assert dig(bound, "spec.nodeName") == target
    if dig(bound, FIELD) == nominated and again.ok:
        return observed.absent("the nomination survives the binding, and can be changed")
    assert not dig(bound, FIELD)
    assert again.refused(FIELD, "already bound to a node"), again
    return observed.present()
