import pytest

from .user_namespaces import NEEDS, kubelet_refuses

SCRIPT = "cat /proc/self/uid_map"


@pytest.mark.behaviour(
    "node/user-namespaces",
    gate="UserNamespacesSupport",
    alpha="1.28",
    default="1.33",
    stable="1.36",
    needs=["node"],
    docs=["https://kubernetes.io/docs/concepts/workloads/pods/user-namespaces/", "https://kep.k8s.io/127"],
    seconds=4,
)
def test_user_namespaces(namespace, observed):
    """A pod with hostUsers false MUST run in a user namespace whose root is not the node's.

    It has been beta since 1.30, but is on only from 1.33. From 1.25 to 1.27 its gate had another name. The node needs
    Linux 6.3 or later too.
    """

    def first_mapping(name):
        return [int(word) for word in namespace.output_of(name).split()[:3]]

    reply = namespace.try_create(namespace.pod("private", hostUsers=False), dry_run=True)
    if not reply.dropped("spec.hostUsers"):
        assert reply.require()["spec"]["hostUsers"] is False
        observed.present_so_far(*NEEDS)

    namespace.create(namespace.pod("private", SCRIPT, hostUsers=False))
    if kubelet_refuses(namespace, "private"):
        return observed.absent("the API server kept the field, but the kubelet has the gate off, and refuses the pod")
    private = first_mapping("private")
    namespace.create(namespace.pod("control", SCRIPT, nodeName=namespace.get("Pod", "private")["spec"]["nodeName"]))
    if private == first_mapping("control"):
        how = "the field was dropped" if reply.dropped("spec.hostUsers") else "the kubelet ignored the field"
        return observed.absent(f"{how}, and the pod has the node's users")
    inside, outside, count = private
    assert inside == 0
    assert outside > 0
    assert count >= 65536
    return observed.present()
