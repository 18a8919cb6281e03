import random

import pytest

from kubematrix.testing import NotRun, dig, scaled

from .placement import SECONDS, node_of, wait_turned_down

LOOPBACK = "127.0.0.1"
PORTS = range(20000, 30000)
"""Below the usual node ports and ephemeral ports."""


def node_with_ipv4(cluster):
    for node in cluster.nodes():
        for address in dig(node, "status.addresses", []):
            if address["type"] == "InternalIP" and "." in address["address"]:
                return node["metadata"]["name"], address["address"]
    raise NotRun("needs a node with an internal IPv4 address, as Linux can't forward a port of IPv6's loopback.")


def only_on(node):
    """Unlike nodeName, it leaves the decision to the scheduler."""
    term = {"matchFields": [{"key": "metadata.name", "operator": "In", "values": [node]}]}
    return {"nodeAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": {"nodeSelectorTerms": [term]}}}


def datagrams_at(namespace, pod):
    """Not every busybox can listen for UDP, but the pod's kernel counts what comes for a closed port."""
    lines = namespace.exec(pod, ["grep", "^Udp:", "/proc/net/snmp"]).stdout.splitlines()
    return int(dict(zip(*map(str.split, lines), strict=True))["NoPorts"])


@pytest.mark.behaviour(
    "core/host-ports",
    needs=["controllers", "node"],
    uses=("scheduler", "pod-network", "kubelet-api"),
    docs="https://kubernetes.io/docs/concepts/extend-kubernetes/compute-storage-net/network-plugins/#support-hostport",
    seconds=9,
)
def test_host_ports(cluster, namespace, observed):
    """Pods with one hostPort MUST share a node if their hostIP or protocol differs, and each MUST get its own traffic.

    A pod that wants the same port and protocol on 0.0.0.0 stays pending. These pods don't pass the restricted level,
    and the client is in the node's network.
    """
    (node, address), port = node_with_ipv4(cluster), random.choice(PORTS)

    def create(name, host, protocol):
        ports = [{"containerPort": 8080, "hostPort": port, "hostIP": host, "protocol": protocol}]
        namespace.create(namespace.web_pod(name, container={"ports": ports}, affinity=only_on(node)))

    servers = {"on-loopback": (LOOPBACK, "TCP"), "on-address": (address, "TCP"), "by-udp": (address, "UDP")}
    for name, (host, protocol) in servers.items():
        create(name, host, protocol)
    namespace.create(namespace.pod("client", hostNetwork=True, affinity=only_on(node)))
    for name in servers:
        node_of(namespace, name)
    create("everywhere", "0.0.0.0", "TCP")
    wait_turned_down(namespace, "everywhere", "free ports")
    namespace.delete("Pod", "everywhere")

    for name in (*servers, "client"):
        namespace.wait_ready(name)
    script = f"for host in {LOOPBACK} {address}; do timeout {scaled(3):.0f} wget -qO- http://$host:{port} 2>&1; done"
    namespace.until(
        f"the pods on-loopback and on-address to answer at the host port {port} of their own addresses",
        lambda: namespace.exec("client", script).stdout.splitlines(),
        lambda answers: answers == ["on-loopback", "on-address"],
        seconds=SECONDS,
    )
    before = datagrams_at(namespace, "by-udp")

    def arrivals():
        namespace.exec("client", ["timeout", "1", "nslookup", "probe.test.", f"{address}:{port}"])
        return datagrams_at(namespace, "by-udp") - before

    namespace.until(f"datagrams for the host port {port} to reach the pod by-udp", arrivals, seconds=SECONDS)
    return observed.present()
