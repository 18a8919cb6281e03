import pytest

from .pod_level import DOCS, MIB, cgroup_limit, memory, pod_with

TAKE_80_MIB = "dd if=/dev/zero of=/dev/null bs=80M count=1"
KILLED = 137


@pytest.mark.behaviour(
    "node/pod-level-resources",
    gate="PodLevelResources",
    alpha="1.32",
    default="1.34",
    needs=["node"],
    docs=DOCS,
    seconds=5,
)
def test_pod_level_resources(namespace, observed):
    """A pod's memory limit MUST bound each container that has none of its own, and all of them together.

    One container can take 80Mi of the pod's 128Mi, until the other has filled 80Mi of a volume in memory.
    """
    pod = pod_with(
        namespace,
        "shared",
        memory("limits", "128Mi"),
        {},
        {},
        container={"volumeMounts": [{"name": "memory", "mountPath": "/memory"}]},
        volumes=[{"name": "memory", "emptyDir": {"medium": "Memory"}}],
    )
    reply = namespace.try_create(pod)
    reply.require()
    namespace.wait_ready("shared")
    limit = cgroup_limit(namespace, "shared", "memory.max", "memory/memory.limit_in_bytes")
    if limit > 1 << 60:
        how = "the field was dropped" if reply.dropped("spec.resources") else "the kubelet ignored the field"
        return observed.absent(f"{how}, and the container's memory is unlimited")
    assert limit == 128 * MIB

    assert namespace.exec("shared", TAKE_80_MIB, container="c1").status == 0
    assert namespace.exec("shared", "dd if=/dev/zero of=/memory/held bs=1M count=80", container="c0").status == 0
    assert namespace.exec("shared", TAKE_80_MIB, container="c1").status == KILLED, "each has a budget of its own"
    return observed.present()
