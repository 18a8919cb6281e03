"""Pods that get CPUs of their own, under a strict topology policy."""

from kubematrix.testing import Setup, dig

TOPOLOGY_POLICY = "single-numa-node"
DOCS = ["https://kubernetes.io/docs/tasks/administer-cluster/topology-manager/", "https://kep.k8s.io/693"]


def strict_policy(version):
    """A kubelet before 1.18 doesn't start with it."""
    config = {"cpuManagerPolicy": "static", "kubeReserved": {"cpu": "100m"}, "topologyManagerPolicy": TOPOLOGY_POLICY}
    return Setup(kubelet_config=config if version.at_least("1.18") else {})


def refuses_policy(cluster):
    # The port is invalid too, so that the kubelet stops at its list of errors in either case.
    output = cluster.run("kubelet", f"--topology-manager-policy={TOPOLOGY_POLICY}", "--healthz-port=-1")
    assert output.status != 0
    assert "healthz" in output.stderr.lower()
    return "requires feature gate TopologyManager" in output.stderr


def create_guaranteed(namespace, name, node, cpus, script=None):
    """Bound to the node directly, so that the kubelet judges it and not the scheduler."""
    resources = {"limits": {"cpu": str(cpus), "memory": "32Mi"}}
    namespace.create(namespace.pod(name, script, container={"resources": resources}, nodeName=node))


def assert_rejected(namespace, name):
    pod = namespace.wait("Pod", name, lambda pod: dig(pod, "status.phase") != "Pending", "to be judged")
    assert pod["status"]["phase"] == "Failed"
    assert pod["status"]["reason"].replace(" ", "") == "TopologyAffinityError"


def cpu_set(text):
    """Reads the kernel's lists, such as 0-3,8."""
    ranges = [[int(end) for end in part.split("-")] for part in text.split(",") if part]
    return {cpu for ends in ranges for cpu in range(ends[0], ends[-1] + 1)}


def pinned_cpus(namespace, name, count):
    """The CPUs that a pod runs on, once they are as many as it asked for."""
    namespace.wait_ready(name)

    def allowed():
        return sorted(cpu_set(namespace.exec(name, "grep Cpus_allowed_list /proc/1/status").stdout.split()[1]))

    return set(namespace.until(f"{name} to be pinned to {count} CPUs", allowed, lambda cpus: len(cpus) == count))


def release(namespace, name):
    namespace.delete("Pod", name)
    namespace.wait_gone("Pod", name)
