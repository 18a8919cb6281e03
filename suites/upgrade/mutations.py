"""Broken clusters on which this area's tests must fail, for scripts/dev/broken-cluster."""

NO_MUTATION = {
    "upgrade/in-place": "it upgrades a cluster of its own, from published programs with default settings",
    "upgrade/statefulset-not-rolled": "it upgrades a cluster of its own, and 1.34.0 and 1.34.1 have the fault",
}
