import re

import pytest

from .ipvs import GONE, REUSE_MODE, ipvs_mode, start_node_pod


@pytest.mark.behaviour(
    "networking/ipvs-conn-reuse-mode",
    default="1.22",
    backported=("1.20.15", "1.21.9"),
    until=GONE,
    needs=["node", "ipvs"],
    follows="node",
    setup=ipvs_mode,
    docs="https://github.com/kubernetes/kubernetes/pull/102122",
    seconds=4,
    unverified="It has run only on 1.34, in an emulated machine, and has never failed.",
)
def test_ipvs_conn_reuse_mode(cluster, namespace, observed):
    """On Linux 5.9 or later, kube-proxy in IPVS mode MUST leave net.ipv4.vs.conn_reuse_mode as it is.

    The node has it at 2 before kube-proxy starts. Some vendors also leave it alone on a patched 4.19 kernel, which
    upstream doesn't.
    """

    def setting(name):
        return namespace.exec("node", ["cat", f"/proc/sys/net/ipv4/vs/{name}"]).stdout.strip()

    pod, mode = start_node_pod(namespace)
    kernel = cluster.get("Node", pod["spec"]["nodeName"])["status"]["nodeInfo"]["kernelVersion"]
    if [int(number) for number in re.findall(r"\d+", kernel)[:2]] < [5, 9]:
        pytest.skip(f"needs Linux 5.9 or later: the node runs {kernel}.")
    if mode != "ipvs" and cluster.version.at_least(GONE):
        return observed.absent("there is no IPVS mode")
    assert mode == "ipvs"
    # kube-proxy sets this one just after it has dealt with conn_reuse_mode.
    namespace.until("kube-proxy to have set its sysctls", lambda: setting("expire_nodest_conn") == "1")
    value = setting("conn_reuse_mode")
    if value == "0":
        return observed.absent("kube-proxy forced it to 0")
    assert value == REUSE_MODE
    return observed.present()
