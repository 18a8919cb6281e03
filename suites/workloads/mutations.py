"""Broken clusters on which this area's tests must fail, for scripts/dev/broken-cluster."""

from kubematrix.testing.mutations import Mutation, rewrites, sets

MUTATIONS = [
    Mutation(
        "a preStop sleep lasts 15 s longer",
        {"workloads/sleep-hook": "the sleep took", "workloads/sleep-hook-zero": "the hook held back SIGTERM"},
        before=rewrites(
            "pods",
            "object.spec.containers[0].?lifecycle.?preStop.?sleep.?seconds.orValue(-1) >= 0",
            sets(
                "/spec/containers/0/lifecycle/preStop/sleep/seconds",
                "object.spec.containers[0].lifecycle.preStop.sleep.seconds + 15",
            ),
        ),
        shared=True,
    ),
    Mutation(
        "a failed index is never tried again",
        {"workloads/job-backoff-limit-per-index": "given up without a retry"},
        before=rewrites("jobs.batch", "has(object.spec.backoffLimitPerIndex)", sets("/spec/backoffLimitPerIndex", "0")),
        shared=True,
    ),
    Mutation(
        "any index meets a success policy",
        {"workloads/job-success-policy": "for its success"},
        before=rewrites(
            "jobs.batch", "has(object.spec.successPolicy)", sets("/spec/successPolicy/rules/0", '{"succeededCount": 1}')
        ),
        shared=True,
    ),
    Mutation(
        "a variable's name loses its bars",
        {"workloads/relaxed-env-names": "=seen"},
        before=rewrites(
            "pods",
            "object.metadata.?name.orValue('') == 'env'",
            sets("/spec/containers/0/env/0/name", "object.spec.containers[0].env[0].name.replace('|', '')"),
        ),
        shared=True,
    ),
]
