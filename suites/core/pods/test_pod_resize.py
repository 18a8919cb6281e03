import math

import pytest

from kubematrix.testing import dig, quantity

from ...node import resizing
from .containers import assert_same_containers, container, status_of, wait_pod

# It prints the cgroup's version, the CPU's weight, its quota, the quota's period and the memory limit.
CGROUP = """cd /sys/fs/cgroup; if [ -e cpu.max ]; then echo v2 $(cat cpu.weight cpu.max memory.max)
else echo v1 $(cat cpu/cpu.shares cpu/cpu.cfs_quota_us cpu/cpu.cfs_period_us memory/memory.limit_in_bytes); fi"""


def sized(cpu, memory, cpu_limit=None, memory_limit=None):
    limits = {"cpu": f"{cpu_limit or cpu}m", "memory": f"{memory_limit or memory}Mi"}
    return {"requests": {"cpu": f"{cpu}m", "memory": f"{memory}Mi"}, "limits": limits}


# By pod: its containers at first, what a patch changes, and what a replacement then changes.
SIZES = {
    "guaranteed": (
        {"first": sized(110, 40), "second": sized(140, 44)},
        {"first": sized(190, 56), "second": sized(120, 48)},
        {"first": sized(100, 56), "second": sized(130, 60)},
    ),
    "burstable": (
        {"first": sized(20, 16, 310, 40), "second": sized(70, 28, 620, 44), "tiny": sized(2, 8, 330, 36)},
        {"first": sized(60, 24, 470, 52), "second": sized(30, 12, 380, 44)},
        {"tiny": sized(1, 8, 330, 36)},
    ),
}


def weights(version, request):
    """What a CPU request may become. On cgroup v2, runtimes have used two formulas."""
    shares = max(2, math.floor(quantity(request) * 1024))
    bits = math.log2(shares)
    curved = 10 ** ((bits**2 + 125 * bits) / 612 - 7 / 34)
    return {shares} if version == "v1" else {1 + (shares - 2) * 9999 // 262142, math.ceil(round(curved, 6))}


@pytest.mark.behaviour(
    "core/pod-resize",
    default="1.33",
    stable="1.35",
    needs="node",
    uses="kubelet-api",
    docs=resizing.DOCS,
    seconds=14,
)
def test_pod_resize(namespace, observed):
    """A patch or a replacement of /resize MUST change several containers' status and cgroups, with no restart.

    CPU and memory go up and down in a Guaranteed and a Burstable pod, and a container that is left out keeps its
    values. A change of the QoS class is refused. `node/resize-memory-down` lowers a memory limit.
    """
    wanted = {name: dict(steps[0]) for name, steps in SIZES.items()}

    def patch(name, sizes):
        containers = [{"name": own, "resources": size} for own, size in sizes.items()]
        return resizing.resize(namespace, name, containers=containers)

    def replace(name, sizes):
        pod = namespace.get("Pod", name, subresource="resize")
        for one in pod["spec"]["containers"]:
            if one["name"] in sizes:
                one["resources"] = sizes[one["name"]]
        del pod["metadata"]["resourceVersion"]  # the kubelet may write the status meanwhile
        return namespace.api.request("PUT", namespace.path("Pod", name, "resize"), pod)

    def expect_followed(name):
        def shown(pod):
            return all(
                dig(status_of(pod, own), f"resources.{kind}", {}).items() >= size[kind].items()
                for own, size in wanted[name].items()
                for kind in size
            )

        pod = wait_pod(namespace, name, shown, f"to show the resources {wanted[name]} in its status", seconds=45)
        assert_same_containers(started[name], pod)
        for own, size in wanted[name].items():
            version, weight, quota, period, memory = namespace.exec(name, CGROUP, container=own).stdout.split()
            assert (
                int(weight) in weights(version, size["requests"]["cpu"])
                and quota == str(quantity(size["limits"]["cpu"]) * int(period))
                and memory == str(quantity(size["limits"]["memory"]))
            ), (
                f"the cgroup of {own} in {name} should follow {size}, but has the CPU weight {weight}, "
                f"the quota {quota} of {period} and the memory limit {memory}"
            )

    for name, sizes in wanted.items():
        containers = [container(namespace, own, resources=size) for own, size in sizes.items()]
        namespace.create(namespace.pod(name, containers=containers, restartPolicy="Always"))
        if namespace.try_get("Pod", name, subresource="resize").status == 404:
            return observed.absent(resizing.NO_RESIZE)
    started = {name: namespace.wait_ready(name) for name in SIZES}

    for step, send in enumerate((patch, replace), 1):
        for name, steps in SIZES.items():
            reply = send(name, steps[step])
            if reply.refused("spec", "without support for resize"):
                return observed.absent(resizing.OLD_NODE)
            reply.require()
            wanted[name] |= steps[step]
        for name in SIZES:
            expect_followed(name)
    reply = patch("guaranteed", {"first": sized(50, 56, 100)})
    assert reply.status == 422 and "qos" in reply.message.lower(), f"a new QoS class should be refused, but got {reply}"
    return observed.present()
