import pytest

from ...workloads.reported import UNSCHEDULED
from .deployments import rolling, wait_sizes, watch_sizes
from .pods import DOCS, RUNS_PODS, WATCHED, controller, roll, scale, template, wait_status


@pytest.mark.behaviour(
    "core/deployment-proportional", **RUNS_PODS, uses=WATCHED, docs=f"{DOCS}deployment/#proportional-scaling", seconds=7
)
def test_deployment_proportional(namespace, observed):
    """A Deployment that is scaled during a stuck rollout MUST share the added pods among its ReplicaSets by size.

    Sizes of 1 and 3 become 2 and 6. An even split would give 3 and 5, and all to one of them 1 and 7, or 5 and 3.
    """
    strategy = rolling(surge=1, unavailable=2)
    with watch_sizes(namespace) as sizes:
        namespace.create(controller("Deployment", template(namespace, "shared"), replicas=3, strategy=strategy))
        wait_status(namespace, "Deployment", "shared", availableReplicas=3)
        roll(namespace, "Deployment", template(namespace, "shared", "2", **UNSCHEDULED))
        wait_sizes(sizes, {"1": 1, "2": 3})
        wait_status(namespace, "Deployment", "shared", replicas=4, updatedReplicas=3, availableReplicas=1)

        scale(namespace, "Deployment", "shared", 7)
        wait_sizes(sizes, {"1": 2, "2": 6})
        wait_status(namespace, "Deployment", "shared", replicas=8, updatedReplicas=6, availableReplicas=2)
    return observed.present()
