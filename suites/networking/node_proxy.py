"""What a node's own kube-proxy says on its loopback."""

from kubematrix.parts.kube_proxy import METRICS_PORT, local_page
from kubematrix.testing import metric_samples


def proxy_samples(cluster, node, name):
    """The series of a metric, once there is any."""
    machine = cluster.machine(node)
    return cluster.until(
        f"kube-proxy to report {name}", lambda: metric_samples(local_page(machine, METRICS_PORT, "/metrics")[1], name)
    )
