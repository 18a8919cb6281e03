"""Broken clusters on which this area's tests must fail, for scripts/broken-cluster."""

from kubematrix.testing.mutations import Mutation, schedules_with

MUTATIONS = [
    Mutation(
        "the scheduler ignores what a node has left",
        {"node/device-plugin": "first was scheduled"},
        before=schedules_with({"filter": {"disabled": [{"name": "NodeResourcesFit"}]}}),
    ),
]

NO_MUTATION = {
    "node/windows-cpu-and-stats": "it needs a Windows node",
    "node/windows-service": "it needs a Windows node",
}
