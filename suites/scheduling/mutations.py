"""Broken clusters on which this area's tests must fail, for scripts/broken-cluster."""

from kubematrix.testing.mutations import Mutation, misreads, schedules_with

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
        {"scheduling/most-allocated": "assert 2 == 1"},
        before=misreads("kube-scheduler", "s/MostAllocated/LeastAllocated/"),
        shared=True,
    ),
]

NO_MUTATION = {
    "scheduling/extended-resource-whole-number": "no setting turns the API server's validation off",
}
