"""Broken clusters on which this area's tests must fail, for scripts/dev/broken-cluster."""

NO_MUTATION = {
    "kubectl/client-dry-run-merges": "its other side needs 1.36, which conda-forge lacks",
    "kubectl/debug-general-profile": "its other side needs 1.36, which conda-forge lacks",
    "kubectl/describe-many-omits-events": "its other side needs 1.36, which conda-forge lacks",
    "kubectl/kyaml": "its other side needs 1.35, which conda-forge lacks",
    "kubectl/wait-for-several": "its other side needs 1.36, which conda-forge lacks",
}
