"""A container's resources, as the downward API gives them in variables and in files."""

import math

from kubematrix.testing import quantity

RESOURCES = {"requests": {"cpu": "13m", "memory": "21Mi"}, "limits": {"cpu": "1270m", "memory": "71Mi"}}
SIZED = {
    "cpu_request": ({"resource": "requests.cpu", "divisor": "1m"}, "13"),
    "cpu_limit": ({"resource": "limits.cpu", "divisor": "1m"}, "1270"),
    "whole_cpus": ({"resource": "limits.cpu"}, "2"),
    "memory_request": ({"resource": "requests.memory", "divisor": "1Mi"}, "21"),
    "memory_limit": ({"resource": "limits.memory"}, str(71 * 2**20)),
}
"""By a name for it: a resourceFieldRef, and its value in a container with RESOURCES."""
UNSIZED = {"node_cpu": {"resource": "limits.cpu", "divisor": "1m"}, "node_memory": {"resource": "limits.memory"}}


def allocatable(cluster, pod):
    """The values of UNSIZED on this pod's node."""
    has = cluster.get("Node", pod["spec"]["nodeName"])["status"]["allocatable"]
    cpu, memory = quantity(has["cpu"]) * 1000, quantity(has["memory"])
    return {"node_cpu": str(math.ceil(cpu)), "node_memory": str(math.ceil(memory))}
