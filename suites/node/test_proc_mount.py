import pytest

from kubematrix.testing import dig

from .user_namespaces import NEEDS, kubelet_refuses

FIELD = "spec.containers[0].securityContext.procMount"


@pytest.mark.behaviour(
    "node/proc-mount",
    gate="ProcMountType",
    also_gates="UserNamespacesSupport",
    alpha="1.30",
    default="1.33",
    stable="1.36",
    wants_node=True,
    docs=["https://kubernetes.io/docs/tasks/configure-pod-container/security-context/", "https://kep.k8s.io/4265"],
    seconds=4,
)
def test_proc_mount(namespace, observed):
    """procMount Unmasked MUST leave nothing under /proc masked or read-only, and MUST take a user namespace.

    The gate came in 1.12, and the rule about user namespaces in 1.30. It has been beta since 1.31, but is on only from
    1.33. Before that, turn on UserNamespacesSupport with it.
    """

    def pod(name, mount, **spec):
        container = {"securityContext": {"procMount": mount}}
        return namespace.pod(name, "cat /proc/mounts", container=container, **spec)

    private = namespace.try_create(pod("private", "Unmasked", hostUsers=False), dry_run=True)
    shared = namespace.try_create(pod("shared", "Unmasked"), dry_run=True)
    if all(reply.ok and dig(reply.body, FIELD) == "Default" for reply in (private, shared)):
        return observed.absent("it was silently rewritten to Default")
    if private.refused(FIELD, "hostUsers"):
        return observed.absent("it takes a user namespace, and hostUsers is dropped")
    if private.dropped("spec.hostUsers") and dig(shared.body, FIELD) == "Unmasked":
        return observed.absent("it is allowed without a user namespace")
    assert dig(private.require(), FIELD) == "Unmasked"
    assert shared.refused(FIELD, "hostUsers"), shared
    observed.present_so_far(*NEEDS)

    def mounts_under_proc(name):
        points = [line.split()[1] for line in namespace.output_of(name).splitlines()]
        return [point for point in points if point.startswith("/proc/")]

    namespace.create(pod("control", "Default", hostUsers=False))
    namespace.create(pod("unmasked", "Unmasked", hostUsers=False))
    if kubelet_refuses(namespace, "unmasked"):
        return observed.absent("the API server takes it, but the kubelet refuses a pod with a user namespace")
    assert "/proc/sys" in mounts_under_proc("control")
    assert mounts_under_proc("unmasked") == []
    return observed.present()
