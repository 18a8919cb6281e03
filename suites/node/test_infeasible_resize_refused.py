import pytest

from kubematrix.testing import condition, dig

from . import resizing


@pytest.mark.behaviour(
    "node/infeasible-resize-refused",
    default="1.36",
    needs="node",
    follows="control-plane",
    breaking=True,
    remedy="Autoscalers that wait for PodResizePending with the reason Infeasible: "
    "handle a 403 with the cause NodeCapacity too.",
    docs=resizing.DOCS,
    seconds=4,
)
def test_infeasible_resize_refused(namespace, observed):
    """A resize to more CPU than the pod's node has MUST be refused with the cause NodeCapacity."""

    def asking(cpu):
        return {"name": "main", "resources": {"requests": {"cpu": cpu}}}

    namespace.start(namespace.pod("a", container=asking("10m")))
    control = resizing.resize(namespace, "a", containers=[asking("13m")])
    if control.status == 404:
        return observed.absent(resizing.NO_RESIZE)
    if control.refused("spec", "without support for resize"):
        return observed.absent(resizing.OLD_NODE)
    control.require()
    reply = resizing.resize(namespace, "a", containers=[asking("9000")])
    if reply.ok:

        def infeasible(pod):
            return "Infeasible" in (condition(pod, "PodResizePending").get("reason"), dig(pod, "status.resize"))

        namespace.wait("Pod", "a", infeasible, "to be found infeasible")
        return observed.absent("it is accepted, and the kubelet reports it infeasible")
    assert reply.status == 403 and "enough allocatable resources" in reply.message, reply
    assert dig(reply.body, "details.causes[0].reason") == "NodeCapacity"
    assert dig(namespace.get("Pod", "a"), "spec.containers[0].resources.requests.cpu") == "13m"
    return observed.present()
