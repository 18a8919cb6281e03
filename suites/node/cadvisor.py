"""The kubelet's metrics of containers."""

import re

from . import kubelet


def series_names(cluster, node):
    """While any pod on the node is too new to have figures, a kubelet may leave out those of every container."""

    def look():
        reply = kubelet.ask(cluster, node, "metrics/cadvisor")
        reply.require()
        return sorted(set(re.findall(r"^container_\w+", reply.text, re.MULTILINE)))

    return set(
        cluster.until("the containers' metrics", look, lambda names: "container_cpu_usage_seconds_total" in names)
    )
