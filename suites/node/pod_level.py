"""Pods with resources for the pod as a whole."""

DOCS = [
    "https://kubernetes.io/docs/tasks/configure-pod-container/assign-pod-level-resources/",
    "https://kep.k8s.io/2837",
]
MIB = 1 << 20


def pod_with(namespace, name, resources, *containers, **options):
    """`containers` are the resources of each container. They are named c0, c1..."""
    pod = namespace.pod(name, resources=resources, **options)
    (template,) = pod["spec"]["containers"]
    pod["spec"]["containers"] = [
        template | {"name": f"c{number}", "resources": own} for number, own in enumerate(containers or [{}])
    ]
    return pod


def memory(kind, amount):
    return {kind: {"memory": amount}}


def cgroup_limit(namespace, pod, v2_file, v1_file):
    """The limit in bytes in the first container's own cgroup. "max" is infinity."""
    output = namespace.exec(pod, f"cd /sys/fs/cgroup; cat {v2_file} 2>/dev/null || cat {v1_file}", container="c0")
    assert output.status == 0, output
    return float("inf") if output.stdout.strip() == "max" else int(output.stdout)
