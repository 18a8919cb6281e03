"""What a kubelet tells about itself, through the API server's proxy."""

from kubematrix.testing import dig, feature_gates, metric_samples


def ask(cluster, node, path):
    """The reply is left out of the evidence: it is long, and mostly about other pods."""
    return cluster.api.quiet.get(cluster.path("Node", node, f"proxy/{path}"))


def summary(cluster, node):
    """A kubelet that has just started has no figures yet."""
    replies = []

    def look():
        replies.append(ask(cluster, node, "stats/summary"))
        return replies[-1].message or dig(replies[-1].body, "node.cpu", {})

    cluster.until(f"the statistics of {node}", look, lambda cpu: isinstance(cpu, dict) and cpu)
    return replies[-1].body


def container_stats(cluster, pod):
    """The figures of a pod's first container, or an empty dict while the kubelet has none."""
    pods = dig(ask(cluster, pod["spec"]["nodeName"], "stats/summary").body, "pods", [])
    return dig([entry for entry in pods if entry["podRef"]["uid"] == pod["metadata"]["uid"]], "[0].containers[0]", {})


def metric(cluster, node, name, /, **labels):
    """The sum of the kubelet's series of this name that have these labels."""
    reply = ask(cluster, node, "metrics")
    reply.require()
    return sum(one.value for one in metric_samples(reply.text, name) if labels.items() <= one.labels.items())


def has_gate_off(cluster, node, gate):
    """By its own metrics, which tell from 1.26."""
    return feature_gates(ask(cluster, node, "metrics").text).get(gate) is False


def first_node(cluster):
    return cluster.nodes()[0]["metadata"]["name"]
