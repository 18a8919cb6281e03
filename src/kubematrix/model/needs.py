"""What a test can need from a cluster. Tests name these, and never a back end."""

from collections.abc import Iterable, Mapping

NEEDS = {
    "controllers": "a controller manager and a scheduler",
    "node": "a Linux node with a real kubelet and kube-proxy",
    "multi-node": "two or more such nodes",
    "cluster-changes": "permission to change objects outside the test's namespace",
    "flags": "components that start with the test's own settings",
    "control-plane-env": "a control plane that starts with the variables of the test's Setup",
    "binaries": "the release's programs, runnable on this machine",
    "machines": "direct access to the files and networks of the cluster's machines",
    "kubeadm": "a cluster that kubeadm built",
    "cgroup-v2": "a node on cgroup v2",
    "psi": "a kernel that reports pressure stall information",
    "hugetlb": "a node with the hugetlb cgroup controller and reserved huge pages",
    "ipvs": "a kernel with IPVS",
    "multi-numa": "a node with several NUMA nodes",
    "containerd-2": "a node with containerd 2.1 or later",
    "user-namespaces": "a node whose kernel, Linux 6.3 or later, allows user namespaces",
    "docker": "a kubelet that runs its pods on Docker",
    "windows": "a Windows node",
    "cgroup-v1": "a node on cgroup v1",
    "selinux": "a node with SELinux enabled",
    "swap": "a node with swap",
    "long-waits": "permission to wait for minutes",
}

FIRST_NEEDS = frozenset(list(NEEDS)[: list(NEEDS).index("windows") + 1])
"""Those that every back end examines. Add a new one after them, and to `examines` of each back end that can tell."""
HOST_NEEDS = frozenset({"cgroup-v1", "selinux", "swap"})
"""Later ones, which the bundled back ends examine."""
API_NEEDS = frozenset({"cluster-changes", "flags", "control-plane-env", "long-waits"})
"""The needs that bring no component besides the API server into a test."""
NODE_NEEDS = frozenset(NEEDS) - API_NEEDS - {"controllers", "binaries", "machines"}
"""The needs that only a cluster with a node can meet."""

USES = {
    "aggregation": "the aggregation layer",
    "authorization": "authorization",
    "built-in-admission": "the built-in admission plugins",
    "admission-policies": "admission policies",
    "custom-resources": "custom resources",
    "dns": "DNS",
    "endpoint-controllers": "the controllers of Endpoints and EndpointSlices",
    "garbage-collector": "the garbage collector",
    "kubectl": "kubectl",
    "kubelet-api": "the API server's connection to the kubelets, for exec and logs",
    "namespace-controller": "the namespace controller",
    "pod-network": "the network between pods",
    "cross-node-network": "the network between nodes' pods",
    "probes": "the kubelet's probes",
    "quotas": "quotas or limit ranges",
    "scheduler": "the scheduler",
    "service-accounts": "service account tokens",
    "services": "the forwarding of Services, as by kube-proxy",
    "volumes": "the kubelet's volumes",
    "watches": "watches",
    "webhooks": "admission webhooks",
    "workload-controllers": "the controllers of workloads",
}
"""What every cluster has, and a test stands on. It stops no test, and says what failures have in common."""


def unmet(needs: Iterable[str], lacks: Mapping[str, str], nodes: int) -> str | None:
    """Why a cluster with so many nodes can't run a test with these needs, if so."""
    for need in needs:
        if need in lacks:
            return f"needs {NEEDS[need]}: {lacks[need]}"
        if need in NODE_NEEDS and nodes < nodes_for([need]):
            return f"needs {NEEDS[need]}: add {need!r} to the needs in the test's marker."
    return None


def nodes_for(needs: Iterable[str]) -> int:
    return max((2 if need == "multi-node" else int(need in NODE_NEEDS) for need in needs), default=0)
