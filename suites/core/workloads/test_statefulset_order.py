import pytest

from ...workloads.reported import UNSCHEDULED
from .pods import (
    DOCS,
    GATED,
    RUNS_PODS,
    WATCHED,
    Pod,
    controller,
    having,
    scale,
    set_gate,
    template,
    wait_status,
    watch_pods,
)


def made_early(state):
    return any(
        having(state, name=f"ordered-{n + 1}") and not having(state, name=f"ordered-{n}", ready=True) for n in (0, 1)
    )


def removed_early(state):
    return having(state, name="ordered-2") and not having(state, name="ordered-1", deleted=False)


def scale_to(namespace, app, size, *, leaves, **counts):
    """The controller acts before it writes the status, so the pods are then all that it is going to make or keep."""
    scale(namespace, "StatefulSet", app, size)
    wait_status(namespace, "StatefulSet", app, **counts)
    pods = having(map(Pod.of, namespace.list("Pod", labels={"app": app})), deleted=False)
    wanted = [f"{app}-{ordinal}" for ordinal in range(leaves)]
    assert sorted(pod.name for pod in pods) == wanted, (
        f"scaled to {size} while its first pod is not ready, the StatefulSet {app} must have {wanted}, not {pods}"
    )


@pytest.mark.behaviour(
    "core/statefulset-order",
    **RUNS_PODS,
    uses=WATCHED,
    docs=f"{DOCS}statefulset/#deployment-and-scaling-guarantees",
    seconds=15,
)
def test_statefulset_order(namespace, observed):
    """A StatefulSet MUST make its pods from 0 upwards, remove them from the top, and halt while a lower one is unready.

    One with the policy Parallel must scale both ways, though none of its pods is ready.
    """

    def wait_for(name, **wanted):
        pods.wait(f"the pod {name} to have {wanted}", lambda state: having(state, name=name, **wanted))

    with watch_pods(namespace) as pods:
        with pods.never("a pod above one that is not ready", made_early):
            namespace.create(controller("StatefulSet", template(namespace, "ordered", **GATED), replicas=2))
            wait_for("ordered-0", phase="Running")
            scale_to(namespace, "ordered", 3, leaves=1)
            for name in ("ordered-0", "ordered-1", "ordered-2"):
                wait_for(name, phase="Running")
                set_gate(namespace, name, True)
            wait_for("ordered-2", ready=True)
        wait_status(namespace, "StatefulSet", "ordered", readyReplicas=3)

        with pods.never("a pod deleted before the one above it is gone", removed_early):
            set_gate(namespace, "ordered-0", False)
            wait_status(namespace, "StatefulSet", "ordered", readyReplicas=2)
            scale_to(namespace, "ordered", 1, leaves=3)
            set_gate(namespace, "ordered-0", True)
            pods.wait("the first pod alone", lambda state: [pod.name for pod in state] == ["ordered-0"])

    unready = template(namespace, "parallel", **UNSCHEDULED)
    namespace.create(controller("StatefulSet", unready, replicas=1, podManagementPolicy="Parallel"))
    scale_to(namespace, "parallel", 3, leaves=3, replicas=3)
    scale_to(namespace, "parallel", 1, leaves=1, replicas=1)
    return observed.present()
