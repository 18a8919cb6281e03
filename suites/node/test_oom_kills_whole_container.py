import pytest

from kubematrix.testing import dig

# The child wants twice the container's limit, and no more, so the node's own memory is never short.
SCRIPT = "dd if=/dev/zero of=/dev/null bs={}M count=1 2>/dev/null; echo child: $?; sleep 5; echo survived"


@pytest.mark.behaviour(
    "node/oom-kills-whole-container",
    default="1.28",
    needs=["node", "cgroup-v2"],
    follows="node",
    breaking=True,
    remedy="Raise the memory limit of containers that used to outlive a worker's OOM kill, or from 1.32 set the "
    "kubelet's singleProcessOOMKill.",
    docs="https://kubernetes.io/docs/concepts/architecture/cgroups/",
    seconds=9,
    unverified="It has not run on cgroup v2. Its old side was seen on cgroup v1, where every release has that.",
)
def test_oom_kills_whole_container(namespace, observed):
    """When one process passes a container's memory limit, all the container's processes MUST be killed."""
    limit = {"resources": {"limits": {"memory": "32Mi"}}}
    for name, megabytes in {"greedy": 64, "control": 4}.items():
        namespace.create(namespace.pod(name, SCRIPT.format(megabytes), container=limit))
    assert namespace.output_of("control").splitlines() == ["child: 0", "survived"]
    ended = dig(namespace.wait_ended("greedy"), "status.containerStatuses[0].state.terminated", {})
    if namespace.logs("greedy").splitlines()[-2:] == ["child: 137", "survived"]:
        return observed.absent("only the child is killed")
    assert ended.get("exitCode") == 137
    return observed.present()
