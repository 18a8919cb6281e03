import pytest

from .deployments import rolling, wait_sizes, watch_sizes
from .pods import DOCS, GATED, RUNS_PODS, WATCHED, are_just, controller, having, roll, template, wait_status, watch_pods


@pytest.mark.behaviour("core/deployment-rolling", **RUNS_PODS, uses=WATCHED, docs=f"{DOCS}deployment/", seconds=12)
def test_deployment_rolling(namespace, observed):
    """A Deployment MUST replace its pods within maxSurge and maxUnavailable, also when it overtakes a stuck rollout.

    Old ReplicaSets beyond its revisionHistoryLimit must go. The surge is judged by the sizes of the ReplicaSets, as one
    may make a pod a moment before another deletes one.
    """
    spec = {"replicas": 3, "strategy": rolling(surge=2, unavailable=1), "revisionHistoryLimit": 1}

    def is_stuck(state):
        old, new = having(state, version="1"), having(state, version="2")
        return are_just(old, 2, ready=True) and are_just(new, 3, phase="Running", ready=False)

    with watch_pods(namespace) as pods, watch_sizes(namespace) as sizes:
        namespace.create(controller("Deployment", template(namespace, "rolling"), **spec))
        pods.wait("3 ready pods", lambda state: are_just(state, 3, ready=True))
        wait_status(namespace, "Deployment", "rolling", availableReplicas=3)
        with (
            pods.never("fewer than 2 ready pods", lambda state: len(having(state, ready=True)) < 2),
            sizes.never("more than 5 replicas", lambda state: sum(size for _, size in state) > 5),
        ):
            roll(namespace, "Deployment", template(namespace, "rolling", "2", **GATED))
            pods.wait("2 ready old pods, beside 3 new ones that run but are not ready", is_stuck)
            wait_status(namespace, "Deployment", "rolling", replicas=5, updatedReplicas=3, availableReplicas=2)
            wait_sizes(sizes, {"1": 2, "2": 3})

            roll(namespace, "Deployment", template(namespace, "rolling", "3"))
            pods.wait("3 ready pods of version 3 alone", lambda state: are_just(state, 3, version="3", ready=True))
            wait_status(namespace, "Deployment", "rolling", replicas=3, updatedReplicas=3, availableReplicas=3)
            sizes.wait(
                "the new ReplicaSet and one old one, which is the history's limit",
                lambda state: sorted(size for _, size in state) == [0, 3],
            )
    return observed.present()
