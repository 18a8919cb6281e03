import pytest

from kubematrix.parts.fake_nodes import HOSTNAME, fake_nodes
from kubematrix.testing import condition, dig

from .placing import place, preferring

GATES = [{"name": "kubematrix.test/first"}, {"name": "kubematrix.test/second"}]


@pytest.mark.behaviour(
    "scheduling/gates",
    gate="PodSchedulingReadiness",
    alpha="1.26",
    default="1.27",
    stable="1.30",
    needs=["controllers", "cluster-changes"],
    docs=["https://kep.k8s.io/3521", "https://kep.k8s.io/3838"],
    seconds=2,
)
def test_gates(cluster, namespace, observed):
    """A pod MUST stay unbound until its last scheduling gate is removed, and obey a node selector added meanwhile."""
    with fake_nodes(cluster, namespace, 2) as nodes:
        preferred, wanted = nodes.names
        created = namespace.try_create(nodes.pod("gated", schedulingGates=GATES, affinity=preferring(preferred)))
        if created.dropped("spec.schedulingGates"):
            assert nodes.wait_bound("gated") == preferred
            return observed.absent("the gates are dropped, and the pod is bound at once")
        created.require()

        for left in (GATES, GATES[1:]):
            namespace.patch("Pod", "gated", {"spec": {"schedulingGates": left}})
            assert place(namespace, nodes, f"later-{len(left)}", 1, affinity=preferring(preferred)) == [preferred]
            gated = namespace.get("Pod", "gated")
            assert not dig(gated, "spec.nodeName"), f"the pod was bound with {len(left)} gates"
            assert condition(gated, "PodScheduled").get("reason") == "SchedulingGated"

        namespace.patch("Pod", "gated", {"spec": {"nodeSelector": {HOSTNAME: wanted}}})
        namespace.patch("Pod", "gated", {"spec": {"schedulingGates": None}})
        assert nodes.wait_bound("gated") == wanted
    return observed.present()
