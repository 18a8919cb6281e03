"""The CPU manager's static policy on a node of the test's own, and processors that are made up for it."""

from dataclasses import dataclass

from kubematrix.parts.pod_resources import PodResources
from kubematrix.testing import dig

DOCS = "https://kubernetes.io/docs/concepts/policy/node-resource-managers/"
STATIC = {"cpuManagerPolicy": "static", "reservedSystemCPUs": "0"}
NO_SUCH_OPTION = (
    "(?i)unknown (CPU|Topology) Manager Policy option|(alpha|beta)-level options not enabled"
    "|unsupported cpumanager option|require[s]? feature gate"
)


@dataclass(frozen=True)
class Processors:
    """One socket. Neighbouring numbers share a core, a cache and a NUMA node."""

    count: int
    per_core: int = 1
    per_cache: int = 4
    per_numa_node: int = 16
    close: tuple[int, ...] = ()
    """NUMA nodes that are nearer to each other than to the rest."""

    def show_to(self, cluster, node):
        """The kubelet reads them from /sys. The kernel has no such CPUs, so no container can be put on them."""
        cluster.stand_in("the description of the node's processors")
        node.write("cpu/online", f"0-{self.count - 1}\n")
        numa_nodes = range(-(-self.count // self.per_numa_node))
        for one in numa_nodes:
            distances = [10 if one == other else 12 if {one, other} <= set(self.close) else 30 for other in numa_nodes]
            node.write(f"node/node{one}/distance", " ".join(map(str, distances)) + "\n")
            node.write(f"node/node{one}/meminfo", f"Node {one} MemTotal: 1048576 kB\n")
        for cpu in range(self.count):
            cache = cpu // self.per_cache
            sharers = (2**self.per_cache - 1) << (cache * self.per_cache)
            level_3 = {"id": cache, "level": 3, "size": "1024K", "type": "Unified", "shared_cpu_map": f"{sharers:08x}"}
            files = {"online": 1, "topology/core_id": cpu // self.per_core, "topology/physical_package_id": 0}
            files |= {f"cache/index3/{name}": value for name, value in level_3.items()}
            for folder in ("cpu", f"node/node{cpu // self.per_numa_node}"):
                for name, value in files.items():
                    node.write(f"{folder}/cpu{cpu}/{name}", f"{value}\n")
        for name in ("cpu", "node"):
            node.cover(f"/sys/devices/system/{name}", name)


def forget_allocations(node):
    """For the next kubelet, which would refuse a record that doesn't fit its settings."""
    node.stop()
    node.machine.path("/var/lib/kubelet/cpu_manager_state").unlink()


def allocation(cluster, node, namespace, name, cpus):
    """The CPUs that the kubelet sets aside as it admits a pod, or its reason for not admitting it.

    The pod waits for a volume that never comes, and is gone afterwards.
    """
    container = {
        "resources": {"limits": {"cpu": str(cpus), "memory": "32Mi"}},
        "volumeMounts": [{"name": "missing", "mountPath": "/missing"}],
    }
    namespace.create(
        node.pod(name, container=container, volumes=[{"name": "missing", "configMap": {"name": "missing"}}])
    )

    def judged(pod):
        return dig(pod, "status.reason") or dig(pod, "status.containerStatuses")

    reason = dig(namespace.wait("Pod", name, judged, "to be admitted or rejected"), "status.reason")
    pods = [] if reason else [pod for pod in PodResources(cluster, node.name).list() if pod["name"] == name]
    namespace.delete("Pod", name, grace_seconds=0)
    return reason or sorted(pods[0]["containers"][0]["cpu_ids"])
