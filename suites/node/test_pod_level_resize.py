import re

import pytest

from kubematrix.testing import dig

from . import resizing
from .pod_level import MIB, memory, pod_with


@pytest.mark.behaviour(
    "node/pod-level-resize",
    gate="InPlacePodLevelResourcesVerticalScaling",
    also_gates=["PodLevelResources", "NodeDeclaredFeatures"],
    alpha="1.35",
    default="1.36",
    needs="node",
    docs="https://kep.k8s.io/5419",
    seconds=6,
)
def test_pod_level_resize(namespace, observed):
    """A patch of pods/resize MUST raise a running pod's own memory limit, with no restart.

    The container has no limit of its own, so its cgroup has the pod's.
    """

    def limit():
        return resizing.memory_limit(namespace, "a")

    def reported(pod):
        return dig(pod, "status.resources.limits.memory") == "104Mi"

    pod = pod_with(namespace, "a", memory("requests", "16Mi") | memory("limits", "72Mi"), restartPolicy="Always")
    if namespace.try_create(pod, dry_run=True).dropped("spec.resources"):
        return observed.absent("a pod has no resources of its own")
    namespace.start(pod)
    assert namespace.exec("a", "touch /tmp/mark").ok
    reply = resizing.resize(namespace, "a", resources=memory("limits", "104Mi"))
    if reply.status == 404:
        return observed.absent(resizing.NO_RESIZE)
    if reply.status == 422 and re.search("pods with pod-level resources|without support for resize", reply.message):
        return observed.absent("such a pod can't be resized")
    if reply.status == 403 and "InPlacePodLevelResourcesVerticalScaling" in reply.message:
        return observed.absent("it is refused, as the node doesn't declare the feature")
    reply.require()
    namespace.until("the cgroup to follow", limit, lambda found: found == 104 * MIB)
    namespace.wait("Pod", "a", reported, "to report its new limit")
    assert namespace.exec("a", "test -e /tmp/mark").ok, "it is a new container"
    return observed.present()
