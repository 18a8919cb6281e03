import pytest

from kubematrix.testing import dig, has_condition

ARMED = "touch /shared/{name}; while :; do sleep 86400 & wait; done"
SLOW = "trap 'echo {name}-term >> /shared/order; sleep 2; echo {name}-exit >> /shared/order; exit' TERM; " + ARMED
# It stays after SIGTERM, so that its log can still be read.
WITNESS = "trap 'echo $(cat /shared/order) {name}-term' TERM; " + ARMED


@pytest.mark.behaviour(
    "workloads/sidecar-stop-order",
    gate="SidecarContainers",
    default="1.29",
    stable="1.33",
    needs="node",
    docs="https://kep.k8s.io/753",
    seconds=12,
)
def test_sidecar_stop_order(namespace, observed):
    """Sidecars MUST get SIGTERM only after the main container has exited, one by one and the last first."""

    def container(name, script, **fields):
        fields |= {"name": name, "volumeMounts": [{"name": "shared", "mountPath": "/shared"}]}
        return namespace.pod(name, script.format(name=name), container=fields)["spec"]["containers"][0]

    def is_without_sidecars(pod):
        first = dig(pod, "status.initContainerStatuses[0]", {})
        is_refused = dig(pod, "status.reason") == "InitContainerRestartPolicyForbidden"
        return is_refused or (dig(first, "state.running") and "started" not in first)

    sidecars = [container("first", WITNESS, restartPolicy="Always"), container("second", SLOW, restartPolicy="Always")]
    spec = {"initContainers": sidecars, "containers": [container("main", SLOW)]}
    subject = namespace.pod(
        "a", volumes=[{"name": "shared", "emptyDir": {}}], terminationGracePeriodSeconds=300, **spec
    )
    if namespace.try_create(subject, dry_run=True).dropped("spec.initContainers[0].restartPolicy"):
        return observed.absent("there are no sidecars yet")
    namespace.create(subject)
    try:
        pod = namespace.wait(
            "Pod", "a", lambda one: has_condition(one, "Ready") or is_without_sidecars(one), "to start", judged=False
        )
        if not has_condition(pod, "Ready"):
            return observed.absent("the kubelet knows no sidecars")
        namespace.exec("a", "cd /shared; until ls first second main; do sleep 0.1; done; : > order", container="main")
        namespace.delete("Pod", "a")
        order = namespace.until("SIGTERM in the first sidecar", lambda: namespace.logs("a", container="first")).split()
    finally:
        namespace.try_delete("Pod", "a", grace_seconds=0)
    if not {"main-exit", "second-exit"} & set(order):
        return observed.absent("all get SIGTERM together")
    assert order == ["main-term", "main-exit", "second-term", "second-exit", "first-term"]
    return observed.present()
