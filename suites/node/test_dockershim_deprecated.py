import pytest

from kubematrix.testing import dig

from . import kubelet
from .dockershim import accepted_flags

LOG_FILES = ("kubelet.log", "syslog", "messages")
STARTED = "Started kubelet"
WARNING = "Using dockershim is deprecated"


@pytest.mark.behaviour(
    "node/dockershim-deprecated",
    default="1.20",
    until="1.24",
    wants_node=True,
    follows="node",
    docs=["https://kubernetes.io/blog/2020/12/02/dockershim-faq/", "https://kep.k8s.io/2221"],
    seconds=2,
    unverified="It has been seen only absent, as no kubelet on Docker has run.",
)
def test_dockershim_deprecated(cluster, namespace, observed):
    """A kubelet on Docker MUST still run pods, and MUST warn in its log that dockershim is deprecated.

    The log is read from the node's /var/log, through the kubelet, and must reach back to the kubelet's start.
    """
    if cluster.offers("binaries") and not cluster.offers("docker") and not accepted_flags(cluster):
        return observed.absent("the kubelet has no dockershim any more")
    cluster.require("node", "docker")

    on_docker = [
        node["metadata"]["name"]
        for node in cluster.nodes()
        if dig(node, "status.nodeInfo.containerRuntimeVersion").startswith("docker://")
    ]
    if not on_docker:
        pytest.skip("needs a kubelet on Docker that takes pods: each one is tainted, cordoned or not ready")
    pod = namespace.start(namespace.pod("on-docker", nodeName=on_docker[0]))
    assert dig(pod, "status.containerStatuses[0].containerID").startswith("docker://")

    logs = (kubelet.ask(cluster, on_docker[0], f"logs/{name}").text for name in LOG_FILES)
    if not (log := next((log for log in logs if STARTED in log), None)):
        pytest.skip(f"needs the kubelet's log from its start, in one of {', '.join(LOG_FILES)} in the node's /var/log")
    last_start = log.split(STARTED)[-2]  # the warning comes just before
    if WARNING not in last_start:
        return observed.absent("the kubelet started with no warning")
    return observed.present()
