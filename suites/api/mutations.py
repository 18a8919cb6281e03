"""Broken clusters on which this area's tests must fail, for scripts/dev/broken-cluster."""

from kubematrix.testing.mutations import Mutation

MUTATIONS = [
    Mutation(
        "the API server doesn't count watch events",
        {"api/request-watch-metrics": "requests and events to be counted"},
        flags=("apiserver:disabled-metrics=apiserver_watch_events_total",),
        shared=True,
    ),
]
