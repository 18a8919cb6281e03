"""Pods that answer with their names, and Services in front of them."""

from ipaddress import ip_address
from typing import NamedTuple

from kubematrix.testing import dig

from ..pods.containers import IDLE

DOCS = "https://kubernetes.io/docs/concepts/services-networking/"
FORWARDED = ("services", "endpoint-controllers", "pod-network", "scheduler", "kubelet-api")
"""For the marker's `uses`."""
MOST_NODES = 10
"""On a larger cluster, so many take part."""
LARGE_BYTES = 200_000
"""Enough to fill packets of any MTU."""
# Not every busybox has a UDP server. A tftp client that is stopped keeps its port open, and what arrives there adds to
# the socket's queue or its drops.
_COUNTS_DATAGRAMS = r"""
sockets() { cat /proc/net/udp /proc/net/udp6 2>/dev/null | grep -v local_address; }
tftp -g -l - -r x "$POD_IP" 9 >/dev/null 2>&1 &
until sockets >/dev/null; do sleep 0.05; done
kill -STOP $!
port=$(sockets | awk '{ sub(/.*:/, "", $2); print $2 }')
mkdir /tmp/cgi-bin
cat > /tmp/cgi-bin/datagrams <<END
#!/bin/sh
printf 'Content-Type: text/plain\r\n\r\n'
cat /proc/net/udp /proc/net/udp6 2>/dev/null | awk '\$2 ~ /:$port\$/ { print "$(hostname)", \$5, \$NF }'
END
chmod +x /tmp/cgi-bin/datagrams
printf '%d' 0x$port > /tmp/port
mv /tmp/port /tmp/udp-port
"""
_OWN_ADDRESS = {"env": [{"name": "POD_IP", "valueFrom": {"fieldRef": {"fieldPath": "status.podIP"}}}]}
_TOGETHER = {"kubematrix.test/together": "true"}


class Backend(NamedTuple):
    name: str
    address: str
    node: str


def counting_pod(namespace, name, **options):
    """As `web_pod`, and it counts the datagrams that reach its `udp_port`. Its page `large` has LARGE_BYTES."""
    pages = f"hostname > /tmp/index.html; head -c {LARGE_BYTES} /dev/zero > /tmp/large"
    script = f"{pages}\nhttpd -p 8080 -h /tmp{_COUNTS_DATAGRAMS}{IDLE}"
    return namespace.pod(name, script, container=_OWN_ADDRESS, **options)


def udp_port(namespace, name):
    return int(namespace.exec(name, "until cat /tmp/udp-port 2>/dev/null; do sleep 0.1; done").stdout)


def start(namespace, *pods):
    for pod in pods:
        namespace.create(pod)
    ready = [namespace.wait_ready(pod["metadata"]["name"]) for pod in pods]
    return [Backend(pod["metadata"]["name"], pod["status"]["podIP"], pod["spec"]["nodeName"]) for pod in ready]


def start_together(namespace, *pods):
    """On one node, so that the verdict never depends on whether the scheduler happened to part them."""
    term = {"labelSelector": {"matchLabels": _TOGETHER}, "topologyKey": "kubernetes.io/hostname"}
    for pod in pods:
        pod["metadata"]["labels"] |= _TOGETHER
        affinity = pod["spec"].setdefault("affinity", {})
        affinity["podAffinity"] = {"requiredDuringSchedulingIgnoredDuringExecution": [term]}
    return start(namespace, *pods)


def service(name, app=None, **spec):
    selects = {"selector": {"app": app}} if app else {}
    spec = {"ports": [{"name": "http", "port": 80, "targetPort": 8080}], **selects, **spec}
    return {"apiVersion": "v1", "kind": "Service", "metadata": {"name": name}, "spec": spec}


def node_address(node, like):
    """The node's own address, in the family of the address `like`."""
    own = [one["address"] for one in dig(node, "status.addresses", []) if one["type"] == "InternalIP"]
    fitting = [address for address in own if ip_address(address).version == ip_address(like).version]
    assert fitting, (
        f"the node {node['metadata']['name']} must have an InternalIP of the family of {like}, but has {own}"
    )
    return fitting[0]
