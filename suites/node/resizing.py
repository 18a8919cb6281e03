"""Resizes of running pods, and what a container's cgroup then holds."""

DOCS = [
    "https://kubernetes.io/docs/tasks/configure-pod-container/resize-container-resources/",
    "https://kep.k8s.io/1287",
]
NO_RESIZE = "there is no subresource resize"
OLD_NODE = "the node resizes no pod"


def resize(namespace, pod, **spec):
    return namespace.try_patch("Pod", pod, {"spec": spec}, subresource="resize", style="strategic")


def memory_limit(namespace, pod):
    files = "/sys/fs/cgroup/memory.max /sys/fs/cgroup/memory/memory.limit_in_bytes"
    return int(namespace.exec(pod, f"cat {files} 2>/dev/null").stdout)


def cpu_quota_and_period(namespace, pod, container=None):
    script = "cd /sys/fs/cgroup; cat cpu.max 2>/dev/null || cat cpu/cpu.cfs_quota_us cpu/cpu.cfs_period_us"
    return tuple(map(int, namespace.exec(pod, script, container=container).stdout.split()))
