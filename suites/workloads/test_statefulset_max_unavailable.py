import pytest

from kubematrix.testing import ObjectsWith

from .reported import name_of, report, unscheduled, wait_pods, wait_status

FIELD = "spec.updateStrategy.rollingUpdate.maxUnavailable"


@pytest.mark.behaviour(
    "workloads/statefulset-max-unavailable",
    gate="MaxUnavailableStatefulSet",
    alpha="1.24",
    default="1.37",
    backported="1.35.0",
    withdrawn="1.35.4",
    needs="controllers",
    breaking=True,
    affects=ObjectsWith(FIELD, "(?!1$).*", kind="StatefulSet"),
    harm="differs",
    remedy="Remove maxUnavailable unless it is meant: it was dropped, and now takes several pods down at once.",
    docs="https://kep.k8s.io/961",
    unverified="It has been present only with its gate turned on, as neither 1.35.0 to 1.35.3 nor 1.37 has run.",
    seconds=5,
)
def test_statefulset_max_unavailable(cluster, namespace, observed):
    """With maxUnavailable 2, a StatefulSet's update MUST take two pods down together, and the third only after them."""

    def stateful_set(name, most):
        spec = {"serviceName": name, "replicas": 3, "podManagementPolicy": "Parallel"}
        strategy = {"type": "RollingUpdate", "rollingUpdate": {"maxUnavailable": most}}
        return unscheduled(namespace, "StatefulSet", name, spec | {"updateStrategy": strategy})

    def replaced(name, count):
        """No new pod becomes ready by itself, so the update comes to a halt."""
        wait_status(namespace, "StatefulSet", name, observedGeneration=2, replicas=3, updatedReplicas=count)
        return sorted(name_of(pod) for pod in wait_pods(namespace, name, 3) if "edition" in pod["metadata"]["labels"])

    def update(manifest):
        name, reply = name_of(manifest), namespace.try_create(manifest)
        reply.require()
        for pod in wait_pods(namespace, name, 3):
            report(cluster, namespace, name_of(pod))
        wait_status(namespace, "StatefulSet", name, readyReplicas=3)
        namespace.patch("StatefulSet", name, {"spec": {"template": {"metadata": {"labels": {"edition": "new"}}}}})
        return reply

    control, subject = stateful_set("one", 1), stateful_set("two", 2)
    if update(subject).dropped(FIELD):
        assert replaced("two", 1) == ["two-2"]
        return observed.absent("the field is dropped, and one pod is down at a time")
    assert replaced("two", 2) == ["two-1", "two-2"]
    update(control)
    assert (replaced("one", 1), replaced("two", 2)) == (["one-2"], ["two-1", "two-2"])
    for pod in ("two-2", "two-1"):
        report(cluster, namespace, pod)
    assert replaced("two", 3) == ["two-0", "two-1", "two-2"]
    observed.affected(subject, control=control)
    return observed.present()
