"""Broken clusters on which this area's tests must fail, for scripts/dev/broken-cluster."""

from kubematrix.testing.mutations import Mutation, rewrites, schedules_with, sets

MUTATIONS = [
    Mutation(
        "the scheduler ignores what a node has left",
        {"node/device-plugin": "first was scheduled"},
        before=schedules_with({"filter": {"disabled": [{"name": "NodeResourcesFit"}]}}),
    ),
    Mutation(
        "every container gets a memory limit of 128Mi",
        {"node/downward-api-pod-level-limits": "a limit of its own"},
        before=rewrites(
            "pods",
            "object.metadata.?name.orValue('') == 'limited'",
            sets("/spec/containers/0/resources", '{"limits": {"memory": "128Mi"}}'),
        ),
    ),
    Mutation(
        "the scheduler doesn't count a pod's own requests",
        {"node/pod-level-request-defaulting": "too-large was bound"},
        before={"kube-scheduler": 'set -- "$@" --feature-gates=PodLevelResources=false'},
    ),
]

NO_MUTATION = {
    "node/windows-cpu-and-stats": "it needs a Windows node",
    "node/windows-service": "it needs a Windows node",
}
