import pytest

from .pods import DOCS, RUNS_PODS, WATCHED, Pod, controller, having, node_names, on_nodes, template, watch_pods

OWNERS = {"stateful": "StatefulSet", "daemon": "DaemonSet"}


@pytest.mark.behaviour(
    "core/failed-pod-replaced",
    **RUNS_PODS,
    uses=WATCHED,
    docs=[f"{DOCS}statefulset/", f"{DOCS}daemonset/"],
    seconds=10,
)
def test_failed_pod_replaced(cluster, namespace, observed):
    """A StatefulSet and a DaemonSet MUST delete a pod of theirs that has failed, and make another.

    The kubelet itself fails the pods, for a deadline that the test gives them. One without an owner must stay.
    """

    def fail(app):
        state = pods.wait(f"a ready pod of {app}", lambda state: having(state, app=app, ready=True))
        (pod,) = having(state, app=app, ready=True)
        namespace.patch("Pod", pod.name, {"spec": {"activeDeadlineSeconds": 1}})
        return pod

    def wait_failed(pod):
        pods.wait(f"{pod.name} to fail", lambda _: having(pods.ever(), uid=pod.uid, phase="Failed", deleted=False))

    def wait_replaced(pod):
        pods.wait(
            f"the {OWNERS[pod.app]} to replace its failed pod",
            lambda state: not having(state, uid=pod.uid) and having(state, app=pod.app, ready=True),
        )

    with watch_pods(namespace) as pods:
        namespace.create(namespace.pod("ownerless", labels={"app": "ownerless"}, restartPolicy="Always"))
        namespace.create(controller("StatefulSet", template(namespace, "stateful"), replicas=1))
        namespace.create(controller("DaemonSet", template(namespace, "daemon", **on_nodes(*node_names(cluster, 1)))))
        ownerless, *owned = (fail(app) for app in ("ownerless", *OWNERS))
        for pod in (ownerless, *owned):
            wait_failed(pod)
        for pod in owned:
            wait_replaced(pod)
    left = [Pod.of(pod) for pod in namespace.list("Pod", labels={"app": "ownerless"})]
    assert having(left, phase="Failed", deleted=False), f"a failed pod with no owner must stay, but there is {left}"
    return observed.present()
