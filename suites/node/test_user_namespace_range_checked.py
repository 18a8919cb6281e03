import pytest

from kubematrix.parts.own_node import FOLDER, own_node

from ..tables import NEVER_SEEN
from .own import OWN_NODE, refusal

BLOCK = 1 << 16
TO_THE_END = (1 << 32) - BLOCK


@pytest.mark.behaviour(
    "node/user-namespace-range-checked",
    default="1.38",
    backported="1.37.3",
    also_gates="UserNamespacesSupport",
    breaking=True,
    remedy="Shorten a range of the user kubelet in /etc/subuid and /etc/subgid that reaches 4294967295. "
    "Drain the node first, as a pod may have the last block.",
    docs=["https://kubernetes.io/docs/concepts/workloads/pods/user-namespaces/", "https://kep.k8s.io/127"],
    unverified=NEVER_SEEN,
    seconds=10,
    **OWN_NODE,
)
def test_user_namespace_range_checked(cluster, namespace, observed):
    """The kubelet MUST refuse to start if its subordinate IDs reach 4294967295, and start with one block fewer."""
    cluster.stand_in("getsubids")
    with own_node(cluster, namespace) as node:
        node.write("passwd", "root:x:0:0::/:/bin/sh\nkubelet:x:987:987::/:/bin/false\n")
        node.cover("/etc/passwd", "passwd")

        def refused(count):
            script = f"#!/bin/sh\n: >{FOLDER}/asked\necho 0: kubelet {BLOCK} {count}\n"
            node.write("bin/getsubids", script)
            path = {"PATH": f"{FOLDER}/bin:/usr/sbin:/usr/bin:/sbin:/bin"}
            return refusal(
                node, "(?i)failed to (run|create) kubelet.*(user ?namespace|kubelet user|mapping).*", env=path
            )

        if not refused(TO_THE_END):
            asked = node.machine.path(f"{FOLDER}/asked").exists()
            return observed.absent("it starts with that range" if asked else "it doesn't ask for its range")
        assert not refused(TO_THE_END - BLOCK), "the shorter range is refused too"
    return observed.present()
