import pytest

from .driven import NEEDS, driven
from .selinux import NO_SELINUX, at_level, context_flag
from .volumes import SINGLE_POD

FIELD, LEVEL = "spec.securityContext.seLinuxChangePolicy", "s0:c11,c12"


@pytest.mark.behaviour(
    "storage/selinux-change-policy",
    gate="SELinuxChangePolicy",
    alpha="1.32",
    default="1.33",
    stable="1.36",
    wants_node=True,
    unverified=NO_SELINUX,
    docs="https://kep.k8s.io/1710",
    seconds=2,
)
def test_selinux_change_policy(cluster, namespace, observed):
    """With seLinuxChangePolicy Recursive, a pod's ReadWriteOncePod volume MUST be mounted with no SELinux context.

    The control has no policy, and its volume gets the pod's level as a mount option.
    """
    kept, invented = (
        namespace.try_create(namespace.pod("pod", securityContext={"seLinuxChangePolicy": policy}), dry_run=True)
        for policy in ("Recursive", "Invented")
    )
    if kept.dropped(FIELD) and invented.dropped(FIELD):
        return observed.absent("the field is dropped, whatever its value")
    assert kept.ok and not kept.dropped(FIELD), kept
    assert invented.refused(FIELD), invented
    observed.present_so_far("selinux", *NEEDS)

    with driven(cluster, namespace, seLinuxMount=True) as volumes:
        _, control = volumes.run("control", claim=SINGLE_POD, **at_level(LEVEL))
        _, request = volumes.run("recursive", claim=SINGLE_POD, **at_level(LEVEL, seLinuxChangePolicy="Recursive"))
    assert LEVEL in context_flag(control)
    if LEVEL in context_flag(request):
        return observed.absent("the field is kept, but the kubelet ignores it")
    assert not context_flag(request)
    return observed.present()
