"""Broken clusters on which this folder's tests must fail, for scripts/dev/broken-cluster."""

from kubematrix.testing.mutations import Mutation, rewrites, sets


def misread(what, symptoms, workload, setting):
    """One workload, by its resource and name, is stored with another value at a path than it was given."""
    resource, name = workload
    changes = rewrites(resource, f"object.metadata.?name.orValue('') == '{name}'", sets(*setting))
    return Mutation(what, symptoms, before=changes, shared="core-workloads")


MUTATIONS = [
    Mutation(
        "a trimmed controller manager lacks the controllers of CronJobs, disruption budgets and DaemonSets",
        {
            "core/cronjob-concurrency": "a first Job of each CronJob",
            "core/disruption-budget": "the status of PodDisruptionBudget",
            "core/daemonset-placement": "the DaemonSet everywhere to have a ready pod",
            "core/daemonset-update": "a ready pod of version 1",
            "core/failed-pod-replaced": "a ready pod of daemon",
        },
        flags=("controller-manager:controllers=*,-cronjob,-disruption,-daemonset",),
        spares=("core/workload-verbs", "core/deployment-rolling"),
    ),
    Mutation(
        "nothing acts on ReplicationControllers",
        {
            "core/replicas-serve": "the ReplicationController to have 2 ready pods",
            "core/adopt-and-release": "the ReplicationController to adopt",
            "core/replica-failure": "report ReplicaFailure",
        },
        flags=("controller-manager:controllers=*,-replicationcontroller",),
        shared="core-workloads",
    ),
    misread(
        "a rolling update takes down more pods than it may",
        {"core/deployment-rolling": "never be fewer than 2 ready pods"},
        ("deployments.apps", "rolling"),
        ("/spec/strategy/rollingUpdate/maxUnavailable", "2"),
    ),
    misread(
        "Recreate is taken for a rolling update",
        {"core/deployment-recreate": "never be a new pod beside an old one"},
        ("deployments.apps", "recreated"),
        ("/spec/strategy/type", "'RollingUpdate'"),
    ),
    misread(
        "a Deployment's surge grows with its size",
        {"core/deployment-proportional": "'1': 2, '2': 6"},
        ("deployments.apps", "shared"),
        ("/spec/strategy/rollingUpdate/maxSurge", "'25%'"),
    ),
    misread(
        "a StatefulSet makes all its pods at once",
        {"core/statefulset-order": "never be a pod above one that is not ready"},
        ("statefulsets.apps", "ordered"),
        ("/spec/podManagementPolicy", "'Parallel'"),
    ),
    misread(
        "a StatefulSet ignores its partition",
        {"core/statefulset-update": "never be an update below the partition"},
        ("statefulsets.apps", "set"),
        ("/spec/updateStrategy/rollingUpdate/partition", "0"),
    ),
    misread(
        "a DaemonSet updates all nodes at once",
        {"core/daemonset-update": "never be two nodes without a ready pod"},
        ("daemonsets.apps", "daemon"),
        ("/spec/updateStrategy/rollingUpdate/maxUnavailable", "'100%'"),
    ),
    misread(
        "a budget keeps one pod too few",
        {"core/disruption-budget": "'disruptionsAllowed': 0"},
        ("poddisruptionbudgets.policy", "guarded"),
        ("/spec/minAvailable", "1"),
    ),
    misread(
        "Forbid lets Jobs overlap",
        {"core/cronjob-concurrency": "Forbid must keep its first Job alone"},
        ("cronjobs.batch", "forbid"),
        ("/spec/concurrencyPolicy", "'Allow'"),
    ),
    misread(
        "a Job exceeds its parallelism",
        {"core/job-completion": "never be more active pods"},
        ("jobs.batch", "retried"),
        ("/spec/parallelism", "object.spec.completions"),
    ),
    Mutation(
        "the pods of an Indexed Job share one host name",
        {"core/job-indexed": "host names must be"},
        before=rewrites(
            "pods", "object.spec.?hostname.orValue('').startsWith('indexed-')", sets("/spec/hostname", "'indexed'")
        ),
        shared="core-workloads",
    ),
    misread(
        "a disruption that a Job ignores is counted",
        {"core/job-failure-policy": "to replace its evicted pod"},
        ("jobs.batch", "forgiven"),
        ("/spec/podFailurePolicy/rules/0/action", "'Count'"),
    ),
    misread(
        "FailIndex leaves an index its retries",
        {"core/job-index-limits": "the indexes of the Job mixed"},
        ("jobs.batch", "mixed"),
        ("/spec/podFailurePolicy/rules/0/action", "'Count'"),
    ),
    misread(
        "the first success meets a rule for two",
        {"core/job-success-rules": "the Job count must end after"},
        ("jobs.batch", "count"),
        ("/spec/successPolicy/rules/0/succeededCount", "1"),
    ),
]
