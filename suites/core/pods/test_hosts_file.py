import re

import pytest

from .containers import LEVEL, container

ALIASES = [{"ip": "192.0.2.17", "hostnames": ["till.test", "stock.test"]}, {"ip": "192.0.2.18", "hostnames": ["door"]}]
OWN = "# of our own\n192.0.2.19 mine.test\n"
DIVIDER = "--the-node's--\n"


def addresses(text):
    """Each name with its address."""
    lines = (line.partition("#")[0].split() for line in text.splitlines())
    return {(name, words[0]) for words in lines for name in words[1:]}


ALIASED = {(name, alias["ip"]) for alias in ALIASES for name in alias["hostnames"]}


@pytest.mark.behaviour(
    "core/hosts-file",
    needs="node",
    uses=("kubelet-api", "volumes"),
    docs="https://kubernetes.io/docs/tasks/network/customize-hosts-file-for-pods/",
    seconds=4,
)
def test_hosts_file(cluster, namespace, observed):
    """A pod's /etc/hosts MUST hold its names and its hostAliases, or on the host's network the node's entries.

    A container that mounts a file of its own there sees that unchanged. The pod on the host's network also mounts the
    node's file read-only, so it takes the `privileged` level.
    """
    namespace.create({"kind": "ConfigMap", "metadata": {"name": "own"}, "data": {"hosts": OWN}})
    mount = {"name": "own", "mountPath": "/etc/hosts", "subPath": "hosts"}
    # They run on, as a pod that has ended may lose its address.
    containers = [container(namespace, "main"), container(namespace, "own", volumeMounts=[mount])]
    spec = {"hostname": "counter", "subdomain": "shop", "volumes": [{"name": "own", "configMap": {"name": "own"}}]}
    pod = namespace.start(namespace.pod("named", containers=containers, hostAliases=ALIASES, **spec))
    address = pod["status"]["podIP"]
    text, own = (namespace.exec("named", ["cat", "/etc/hosts"], container=name).stdout for name in ("main", "own"))

    entries = addresses(text)
    missing = ({("localhost", "127.0.0.1"), ("counter", address)} | ALIASED) - entries
    assert not missing, f"/etc/hosts should hold {sorted(missing)}, but is {text!r}"
    full = re.compile(rf"counter\.shop\.{namespace.name}\.svc\..+")
    assert any(full.fullmatch(name) and ip == address for name, ip in entries), (
        f"/etc/hosts should give {address} the pod's full name, but is {text!r}"
    )
    assert own == OWN, f"a container's own /etc/hosts should stay {OWN!r}, but is {own!r}"

    # It comes last, so that a policy which refuses it hides no fault of the rest.
    privileged = cluster.new_namespace({LEVEL: "privileged"})
    privileged.create(
        privileged.pod(
            "on-host",
            f'cat /etc/hosts; echo "{DIVIDER.strip()}"; cat /node-hosts',
            container={"volumeMounts": [{"name": "node", "mountPath": "/node-hosts", "readOnly": True}]},
            volumes=[{"name": "node", "hostPath": {"path": "/etc/hosts", "type": "File"}}],
            hostNetwork=True,
            hostAliases=ALIASES,
        )
    )
    privileged.wait_ended("on-host")
    text, _, nodes = privileged.logs("on-host", container="main").partition(DIVIDER)
    assert addresses(text) == addresses(nodes) | ALIASED, (
        f"on the host's network, /etc/hosts should be the node's {nodes!r} and the aliases, but is {text!r}"
    )
    return observed.present()
