import re

import pytest

from kubematrix.parts.fake_nodes import fake_nodes, taint_keys
from kubematrix.testing import Field, PodsWith, condition, dig

from .kubeadm import mark_control_plane

NEW, OLD = "node-role.kubernetes.io/control-plane", "node-role.kubernetes.io/master"
# By its key, or by having none, as network plugins' pods do.
TOLERATES_NEW = (
    rf'(?!.*"effect":"(NoExecute|PreferNoSchedule)")(.*"key":"{re.escape(NEW)}"|(?!.*"key":"[^"]).*"Exists").*'
)


@pytest.mark.behaviour(
    "components/control-plane-taint",
    default="1.24",
    needs=["controllers", "binaries", "machines", "cluster-changes"],
    docs=["https://kubernetes.io/docs/reference/labels-annotations-taints/", "https://kep.k8s.io/2067"],
    breaking=True,
    affects=PodsWith("tolerations[].key", re.escape(OLD), unless=Field("tolerations[]", TOLERATES_NEW)),
    harm="may-stop",
    remedy="Tolerate node-role.kubernetes.io/control-plane as well.",
    seconds=5,
)
def test_control_plane_taint(cluster, namespace, observed, tmp_path):
    """A pod that tolerates only the `master` taint MUST stay off a Node that kubeadm marked as control plane.

    The release's kubeadm runs its phase mark-control-plane on a Node without a kubelet, because kind and many
    administrators take the taints off the real ones. 1.24 sets both taints, and 1.25 drops the old one.
    """
    with fake_nodes(cluster, namespace) as nodes:

        def is_bound(name, *tolerations):
            pod = nodes.pod(name)
            pod["spec"]["tolerations"] = [*pod["spec"]["tolerations"], *tolerations]
            namespace.create(pod)
            decided = namespace.wait("Pod", name, lambda pod: condition(pod, "PodScheduled"), "to be considered")
            return bool(dig(decided, "spec.nodeName"))

        marked = mark_control_plane(cluster, tmp_path, nodes.names[0])
        observed.note("the Node's taints", taint_keys(marked))
        # The scheduler learns of the taints by a watch, so it may still bind the first of these.
        tries = iter(range(1000))
        namespace.until("a pod without tolerations to be kept off", lambda: not is_bound(f"plain-{next(tries)}"))
        assert is_bound("both", {"key": OLD}, {"key": NEW})
        assert is_bound("any", {"key": OLD}, {"operator": "Exists", "effect": "NoSchedule"})
        if is_bound("old", {"key": OLD}):
            return observed.absent("tolerating the master taint was enough")
        for control in ("both", "any"):
            observed.affected(namespace.get("Pod", "old"), control=namespace.get("Pod", control))
    assert NEW in taint_keys(marked)
    return observed.present()
