"""A pod in the queues of a scheduler of the test's own, which is named after the namespace."""

PENDING = "scheduler_pending_pods"


def awaiting(namespace, nodes, name):
    """Makes a pod that no node takes. Returns the labels that it waits for.

    It tolerates everything, so that only its selector rejects it.
    """
    wanted = {"kubematrix.test/wanted": namespace.name}
    options = {"nodeSelector": wanted, "tolerations": [{"operator": "Exists"}], "schedulerName": namespace.name}
    namespace.create(nodes.pod(name, **options))
    nodes.wait_unschedulable(name)
    return wanted


def failed_attempts(cluster, scheduler):
    """Their number, once the scheduler's one pending pod is not about to be tried again."""
    cluster.until("the pod to be set aside", lambda: scheduler.total(PENDING, queue="unschedulable"), judged=False)
    return scheduler.total("scheduler_schedule_attempts_total", result="unschedulable")
