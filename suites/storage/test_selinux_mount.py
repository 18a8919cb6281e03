import pytest

from .driven import NEEDS, driven
from .selinux import NO_SELINUX, at_level, context_flag
from .volumes import mounting_claim

LEVEL, OTHER = "s0:c11,c12", "s0:c21,c22"


@pytest.mark.behaviour(
    "storage/selinux-mount",
    gate="SELinuxMount",
    alpha="1.30",
    default="1.37",
    stable="1.37",
    needs=[*NEEDS, "selinux"],
    follows="node",
    breaking=True,
    remedy="Give pods that share a volume the same seLinuxOptions, or seLinuxChangePolicy: Recursive. "
    "The SELinux warning controller lists those in conflict.",
    unverified=NO_SELINUX,
    docs="https://kep.k8s.io/1710",
    seconds=12,
)
def test_selinux_mount(cluster, namespace, observed):
    """A ReadWriteOnce volume MUST be mounted with its pod's SELinux level, and refused to a pod of another level.

    The control is a further pod of the first one's level.
    """
    with driven(cluster, namespace, seLinuxMount=True) as volumes:
        volume = volumes.claim("data")

        def pod(name, level):
            return namespace.pod(name, **mounting_claim("data", **at_level(level)))

        namespace.start(pod("first", LEVEL))
        if not (flag := context_flag(volumes.request_for(volume))):
            namespace.start(pod("other", OTHER), judged=True)
            return observed.absent("the mount has no context, and pods of two levels share the volume")
        assert LEVEL in flag

        namespace.create(pod("other", OTHER))
        namespace.start(pod("control", LEVEL))
        namespace.until(
            "the kubelet to report the conflict",
            lambda: [event["message"] for event in namespace.events("other")],
            lambda messages: any("conflicting SELinux labels" in message for message in messages),
            seconds=180,
        )
        assert namespace.get("Pod", "other")["status"]["phase"] == "Pending"
    return observed.present()
