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

NO_MUTATION = {
    "api/crd-name-formats": "its other side is shown by 1.35, which conda-forge lacks",
    "api/cel-error-shows-value": "its other side needs 1.35, which conda-forge lacks",
    "api/crd-numeric-format-ranges": "its other side needs 1.36, which conda-forge lacks",
    "api/delete-options-bad-request": "its other side needs 1.35, which conda-forge lacks",
    "api/service-account-secrets-column-removed": "its other side needs 1.35, which conda-forge lacks",
    "api/storage-objects-metric-hidden": "its other side needs 1.37, which conda-forge lacks",
    "api/webhook-admission-v1alpha1-removed": "its other side needs 1.36, which conda-forge lacks",
}
