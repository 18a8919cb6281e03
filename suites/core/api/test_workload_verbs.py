from functools import partial

import pytest

from ..verbs import CONDITIONS, take_the_verbs
from .workloads import idle

SCHEDULED = [{"lastScheduleTime": f"2020-01-0{day}T00:00:00Z"} for day in (3, 7)]
KINDS = {
    "Deployment": ({"replicas": 0}, {"minReadySeconds": 7}, CONDITIONS),
    "ReplicaSet": ({"replicas": 0}, {"minReadySeconds": 7}, CONDITIONS),
    "ReplicationController": ({"replicas": 0}, {"minReadySeconds": 7}, CONDITIONS),
    "StatefulSet": ({"replicas": 0}, {"updateStrategy": {"rollingUpdate": {"partition": 7}}}, CONDITIONS),
    "DaemonSet": ({}, {"minReadySeconds": 7}, CONDITIONS),
    "Job": ({"parallelism": 0}, {"activeDeadlineSeconds": 7777}, CONDITIONS),
    "CronJob": ({"suspend": True}, {"schedule": "7 7 7 7 *"}, SCHEDULED),
}
"""Each one's spec, a change to that, and two statuses."""


@pytest.mark.behaviour(
    "core/workload-verbs",
    needs="controllers",
    uses="watches",
    docs="https://kubernetes.io/docs/reference/kubernetes-api/workload-resources/",
    seconds=5,
)
def test_workload_verbs(cluster, namespace, observed):
    """The kinds of workload and PodDisruptionBudget MUST take the verbs, and a status only through /status.

    A controller may overwrite a status, so its write is judged by the reply and by the watch.
    """
    for kind, (spec, change, statuses) in KINDS.items():
        manifest = partial(idle, namespace, kind, **spec)
        take_the_verbs(cluster, namespace, manifest, change={"spec": change}, statuses=statuses)
    budget = {
        "kind": "PodDisruptionBudget",
        "spec": {"minAvailable": 3, "selector": {"matchLabels": {"owner": "none"}}},
    }
    statuses = [{"expectedPods": count} for count in (11, 13)]
    take_the_verbs(cluster, namespace, budget, change={"spec": {"minAvailable": 7}}, statuses=statuses)
    return observed.present()
