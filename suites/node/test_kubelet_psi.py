import re

import pytest

from kubematrix.testing import dig

from . import kubelet


@pytest.mark.behaviour(
    "node/kubelet-psi",
    gate="KubeletPSI",
    alpha="1.33",
    default="1.34",
    stable="1.36",
    needs=["node"],
    follows="node",
    docs=["https://kubernetes.io/docs/reference/instrumentation/understand-psi-metrics/", "https://kep.k8s.io/4205"],
    seconds=20,
)
def test_kubelet_psi(cluster, namespace, observed):
    """The kubelet MUST report pressure stall information, and a throttled container's CPU pressure MUST grow.

    On cgroup v1 the figures are there but stay 0, which proves little.
    """
    node = cluster.nodes()[0]["metadata"]["name"]

    def series():
        reply = kubelet.ask(cluster, node, "metrics/cadvisor")
        reply.require()
        return sorted(set(re.findall(r"^container_(?:pressure_\w+|cpu_usage_seconds_total)", reply.text, re.MULTILINE)))

    if kubelet.metric(cluster, node, "kubernetes_feature_enabled", name="KubeletPSI"):
        cluster.require("cgroup-v2", "psi")  # a kubelet may leave out what its kernel can't tell
    figures = kubelet.summary(cluster, node)["node"]
    # While any pod on the node is too new to have figures, a kubelet may leave out those of every container.
    names = cluster.until("the containers' metrics", series, lambda names: "container_cpu_usage_seconds_total" in names)
    names.remove("container_cpu_usage_seconds_total")
    observed.note("the series of pressure", names)
    if not dig(figures, "cpu.psi") and not names:
        return observed.absent("neither the summary nor the metrics have it")
    for resource in ("cpu", "memory", "io"):
        assert dig(figures, f"{resource}.psi.some.total") is not None, f"the node has no {resource}.psi"
        assert f"container_pressure_{resource}_waiting_seconds_total" in names
    observed.present_so_far("cgroup-v2", "psi")

    limits = {"resources": {"limits": {"cpu": "50m"}}}
    pod = namespace.start(namespace.pod("throttled", "while :; do :; done", container=limits, nodeName=node))

    def stalled_microseconds():
        return dig(kubelet.container_stats(cluster, pod), "cpu.psi.some.total", 0)

    first = cluster.until("the container's CPU pressure", stalled_microseconds)
    cluster.until("a further second of pressure", stalled_microseconds, lambda total: total > first + 1_000_000)
    return observed.present()
