"""What the plugins of a real kubelet share: their node, their registration, and their pods' end."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from kubematrix.files import write_atomically
from kubematrix.parts import rpc
from kubematrix.testing import Cluster, ClusterError, Machine, Namespace, Object, dig

KUBELET_FOLDER = "/var/lib/kubelet"

_GET_INFO = rpc.Method(
    "/pluginregistration.Registration/GetInfo",
    {},
    {"type": (1, str), "name": (2, str), "endpoint": (3, str), "versions": (4, [str])},
)
_NOTIFY = rpc.Method(
    "/pluginregistration.Registration/NotifyRegistrationStatus", {"registered": (1, bool), "error": (2, str)}, {}
)


def node_machine(cluster: Cluster, node: str | None) -> Machine:
    """The machine of this node, or of the first one that takes pods."""
    cluster.require("node", "machines")
    if node is None:
        if not (nodes := cluster.nodes()):
            raise ClusterError("no node of the cluster takes pods: each one is tainted, cordoned or not ready")
        node = nodes[0]["metadata"]["name"]
    return cluster.machine(node)


@contextmanager
def registered(
    cluster: Cluster, machine: Machine, kind: str, name: str, versions: list[str], handlers: rpc.Handlers
) -> Iterator[None]:
    """Serves a plugin where the kubelet looks for them, and waits until the kubelet has accepted it."""
    endpoint = f"{KUBELET_FOLDER}/plugins/{name}.sock"
    answers: list[Object] = []

    def notify(status: Object) -> Object:
        answers.append(status)
        return {}

    info = {"type": kind, "name": name, "endpoint": endpoint, "versions": versions}
    registration: rpc.Handlers = [(_GET_INFO, lambda _: info), (_NOTIFY, notify)]
    with (
        rpc.serving(machine.path(endpoint), handlers),
        rpc.serving(machine.path(f"{KUBELET_FOLDER}/plugins_registry/{name}.sock"), registration),
    ):
        cluster.until(
            f"the kubelet to accept {name}", lambda: answers[-1:], lambda last: last and last[0]["registered"]
        )
        yield


@contextmanager
def described_by_cdi(machine: Machine, vendor: str, devices: list[str]) -> Iterator[None]:
    """Tells the container runtime that VENDOR/gpu=NAME adds /dev/NAME to a container."""
    entries = [
        {"name": name, "containerEdits": {"deviceNodes": [{"path": f"/dev/{name}", "hostPath": "/dev/zero"}]}}
        for name in devices
    ]
    description = machine.path(f"/var/run/cdi/{vendor}.json")
    description.parent.mkdir(exist_ok=True)
    write_atomically(description, json.dumps({"cdiVersion": "0.5.0", "kind": f"{vendor}/gpu", "devices": entries}))
    try:
        yield
    finally:
        description.unlink()


def delete_pods(namespace: Namespace, uses_plugin: Callable[[Object], object]) -> None:
    """A pod can't be torn down once its plugin has gone, so it must go first."""
    names = [dig(pod, "metadata.name") for pod in namespace.list("Pod") if uses_plugin(pod)]
    for name in names:
        namespace.try_delete("Pod", name, grace_seconds=1)
    for name in names:
        namespace.wait_gone("Pod", name)
