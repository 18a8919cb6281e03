"""Broken clusters on which this area's tests must fail, for scripts/dev/broken-cluster."""

from kubematrix.testing.mutations import Mutation, misreads, rewrites, schedules_with, sets, together

MUTATIONS = [
    Mutation(
        "quotas are not enforced",
        {"scheduling/extended-resource-quota": "the quota to be in force"},
        flags=("apiserver:disable-admission-plugins=ResourceQuota",),
        shared=True,
    ),
    Mutation(
        "the scheduler ignores spreading, pod affinity and what a node has left",
        {
            "scheduling/default-spreading": r"assert \{'[^,]*\} == \{",
            "scheduling/pod-affinity": r"assert \[.*\] == \[",
            "scheduling/requests-not-usage": "too-large was bound",
            "scheduling/extended-resource-fit": "assert '.*' == '|second was bound",
        },
        before=schedules_with(
            {
                "multiPoint": {"disabled": [{"name": "PodTopologySpread"}, {"name": "InterPodAffinity"}]},
                "filter": {"disabled": [{"name": "NodeResourcesFit"}]},
            }
        ),
        shared=True,
    ),
    Mutation(
        "the scheduler takes MostAllocated for LeastAllocated",
        {"scheduling/most-allocated": "did not join the loaded node"},
        before=misreads("kube-scheduler", "s/MostAllocated/LeastAllocated/"),
        shared=True,
    ),
    Mutation(
        "MostAllocated scores nothing",
        {"scheduling/most-allocated": "did not join the loaded node"},
        before=misreads("kube-scheduler", 's/"NodeResourcesFit", "weight"/"ImageLocality", "weight"/'),
    ),
    Mutation(
        "DoNotSchedule is only a strong preference",
        {"scheduling/topology-spread": "beyond-skew was bound"},
        before=together(
            rewrites(
                "pods",
                "has(object.spec.topologySpreadConstraints)",
                sets("/spec/topologySpreadConstraints/0/whenUnsatisfiable", '"ScheduleAnyway"'),
            ),
            schedules_with({"score": {"enabled": [{"name": "PodTopologySpread", "weight": 100}]}}),
        ),
    ),
]

NO_MUTATION = {
    "scheduling/extended-resource-whole-number": "no setting turns the API server's validation off",
}
