"""A further real node of a native cluster, whose kubelet one test starts, stops and sets up as it likes."""

import json
import os
import signal
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import asdict, replace
from pathlib import Path, PurePosixPath
from typing import Any, TypeVar

import msgspec

from kubematrix.backends.certificates import Authority
from kubematrix.backends.native.cluster import NativeCluster
from kubematrix.backends.native.components import Components, Process
from kubematrix.backends.native.layout import Layout, Node
from kubematrix.backends.native.sandbox import cgroups
from kubematrix.binaries import images, tools
from kubematrix.binaries.releases import releases_for
from kubematrix.parts.own_components import Exited, why_it_ended
from kubematrix.testing import (
    Cluster,
    ClusterError,
    Machine,
    Namespace,
    NotRun,
    Object,
    Setup,
    condition,
    dig,
    has_condition,
)

__all__ = ["FOLDER", "NEEDS", "Exited", "OwnNode", "own_node"]

T = TypeVar("T")
NEEDS = ("node", "flags", "machines", "cluster-changes")
FOLDER = "/var/lib/own"
"""On the node: where `OwnNode.write` puts files."""
_TAINT = "kubematrix/own-node"
_NUMBERS = range(20, 240)  # a number gives a node its address and its pods' range
_START_SECONDS = 180


class _Node(Node):
    @property
    def name(self) -> str:
        return f"own-node-{self.number}"


class OwnNode:
    machine: Machine

    def __init__(self, cluster: Cluster, namespace: Namespace, native: NativeCluster) -> None:
        self._cluster, self._namespace, self._native, self._sandbox = cluster, namespace, native, native.sandbox
        self._layout = msgspec.json.decode(native.access.details["layout"], type=Layout)
        self._node = _Node(self._take_number())
        self.name, self.address = self._node.name, self._node.address
        self.user = f"system:node:{self.name}"
        self.version = native.access.spec.node_version
        """The kubelet's, for choosing the version of a file. Never for a verdict."""
        self.taint: Object = {"key": _TAINT, "value": "true", "effect": "NoSchedule"}
        self._running: set[str] = set()
        self._runtime, self._kubelet, self._starts = "", "", 0

    def write(self, name: str, content: str) -> str:
        """Puts an executable file under FOLDER, or replaces it in one step. Returns its path on the node."""
        path = self.machine.path(f"{FOLDER}/{name}")
        path.parent.mkdir(parents=True, exist_ok=True)
        draft = self.machine.path(f"{FOLDER}.draft")
        draft.write_text(content, encoding="utf-8")
        draft.chmod(0o755)
        draft.replace(path)
        return f"{FOLDER}/{name}"

    def mount_tmpfs(self, folder: str, options: str) -> None:
        """Gives a folder directly under /var/lib a file system of its own. Call it before the first start."""
        if PurePosixPath(folder).parent != PurePosixPath("/var/lib"):
            raise ValueError(f"{folder} is not the node's alone. Name a folder in /var/lib.")
        self.machine.path(folder).mkdir()
        self._mount("-t", "tmpfs", "-o", options, f"{self.name}:{folder}", folder)

    def cover(self, path: str, name: str) -> None:
        """On this node alone, `path` shows the file or folder `name` of FOLDER."""
        self._mount("-o", "bind", f"{FOLDER}/{name}", path)

    def launch(
        self,
        config: Object | None = None,
        flags: Mapping[str, str] | None = None,
        *,
        env: Mapping[str, str] | None = None,
        groups: Sequence[str] = ("system:nodes",),
    ) -> None:
        """Starts a kubelet in place of the last one, and doesn't wait. None in `config` gives upstream's default."""
        self.stop()
        self._start_runtime()
        self._starts += 1
        self._write_kubeconfig(groups)
        taint = {"register-with-taints": "{key}={value}:{effect}".format_map(self.taint)}
        setup = Setup(
            kubelet_config={"nodeStatusUpdateFrequency": "1s"} | (config or {}),
            flags={"kubelet": taint | dict(flags or {})},
            env={"kubelet": dict(env or {})},
        )
        process = self._components(setup).kubelet(self._node)
        self._kubelet = self._spawn(replace(process, name=f"{process.name}-{self._starts}"))
        self._cluster.api.note("note", f"started a kubelet on {self.name}", {"config": config, "flags": flags})

    def start(self, config: Object | None = None, flags: Mapping[str, str] | None = None, **options: Any) -> Object:
        """As `launch`, and returns the Node once this kubelet has reported it ready. Raises Exited if it refuses."""
        self.stop()
        if self._starts and self._find():  # or the last kubelet's word would count
            unready = {"status": {"conditions": [{"type": "Ready", "status": "False"}]}}
            self._cluster.patch("Node", self.name, unready, subresource="status", style="strategic")
        self.launch(config, flags, **options)

        def ready(node: Object) -> bool:
            return has_condition(node, "Ready")

        return self.until(f"{self.name} to be ready", self._find, ready, seconds=_START_SECONDS, judged=False)

    def stop(self) -> None:
        """Kills the kubelet. Its containers go on."""
        self._end(self._kubelet)

    def until(self, what: str, look: Callable[[], T], done: Callable[[T], object] = bool, **options: Any) -> T:
        """As `cluster.until`, but raises Exited if the kubelet ends first."""

        def accepted(state: T) -> bool:
            if done(state):
                return True
            if isinstance(status := self._sandbox.ask("status")[self._kubelet], int):
                self._cluster.api.note("log", f"the kubelet ended with status {status}", self.log()[-2000:])
                raise why_it_ended("kubelet", status, self.log())
            return False

        return self._cluster.until(what, look, accepted, **options)

    def wait_reports(self, count: int) -> None:
        """Waits until the kubelet has reported its status so many more times. It does about once a second."""
        seen = set()

        def look() -> int:
            seen.add(condition(self._find(), "Ready").get("lastHeartbeatTime"))
            return len(seen) - 1

        self.until(f"{count} more reports of {self.name}", look, lambda reports: reports >= count, judged=False)

    def log(self) -> str:
        """That of the last kubelet."""
        return self._sandbox.log(self._kubelet)

    def status(self) -> Object:
        return dict(self._cluster.get("Node", self.name)["status"])

    def settings(self) -> Object:
        """The configuration that the kubelet says it runs with."""
        path = self._cluster.path("Node", self.name, "proxy/configz")
        reply = self.until("the kubelet to serve", lambda: self._cluster.api.get(path), lambda r: r.ok, judged=False)
        return dict(reply.body["kubeletconfig"])

    def pod(self, name: str, script: str | None = None, **options: Any) -> Object:
        """As `namespace.pod`, for a pod that is bound to this node."""
        return self._namespace.pod(name, script, nodeName=self.name, **options)

    def load_image(self, name: str, files: Mapping[str, bytes]) -> None:
        """Puts an image that holds only these files on this node alone."""
        self._start_runtime()
        images.write_archive(self.machine.path(f"{FOLDER}.tar"), [name], [images.layer(files)], {})
        self._run(self._components().image_import(self._node, Path(f"{FOLDER}.tar")))

    def new_certificate(self) -> tuple[str, str]:
        """A serving certificate for this node and its key, in PEM, from an authority that nobody knows."""
        identity = Authority(self.name).issue(self.name, hosts=[self.address])
        return identity.certificate, identity.key

    def _find(self) -> Object:
        return self._cluster.find("Node", self.name) or {}

    def _take_number(self) -> int:
        for number in _NUMBERS:
            with suppress(FileExistsError):
                Path(self._layout.path(f"own-node-{number}")).touch(exist_ok=False)
                return number
        raise ClusterError(f"this cluster has had its {len(_NUMBERS)} nodes of tests' own. Split the run.")

    def _components(self, setup: Setup | None = None) -> Components:
        access = self._native.access
        spec = msgspec.structs.replace(access.spec, setup=access.spec.setup | (setup or Setup()))
        return Components(spec, self._layout, releases_for(access.details["binaries"], access.details["mirror"]))

    def _add(self) -> None:
        links = {tools.RUNC_PREFIX: str(tools.runc().parents[1])}
        self._running.add(self.name)
        self._sandbox.ask("add_node", name=self.name, address=self.address, routes=[self._node.pod_range], links=links)
        self.machine = Machine(self.name, self._native.pids()[self.name])
        self._native.access.machines[self.name] = self.machine.pid
        self.machine.path(FOLDER).mkdir()
        for ending, content in zip(("crt", "key"), self.new_certificate(), strict=True):
            self._layout.write(f"pki/{self.name}.{ending}", content)

    def _write_kubeconfig(self, groups: Sequence[str]) -> None:
        config = json.loads(self._cluster.kubeconfig.read_text(encoding="utf-8"))
        config["clusters"][0]["cluster"]["server"] = self._layout.server
        config["users"][0]["user"] |= {"as": self.user, "as-groups": list(groups)}
        self._layout.write(f"pki/{self.name}.kubeconfig", config)

    def _start_runtime(self) -> None:
        if self._runtime:
            return
        components = self._components()
        name = self._runtime = self._spawn(components.containerd(self._node))

        def booted() -> bool:
            if self._sandbox.ask("status")[name] != "running":
                raise ClusterError(f"the containerd of {self.name} ended.{self._sandbox.last_lines(name)}")
            return "successfully booted" in self._sandbox.log(name)

        self._cluster.until("containerd to serve", booted, seconds=_START_SECONDS, judged=False)
        self._run(components.image_import(self._node, images.workload_archive()))

    def _spawn(self, process: Process) -> str:
        name = f"{process.name.removesuffix('-task')}-task"  # so its end is not taken for the cluster's
        self._sandbox.ask("spawn", **asdict(replace(process, name=name)))
        self._running.add(name)
        return name

    def _run(self, process: Process) -> None:
        name = self._spawn(process)
        status = self._cluster.until(
            f"{name} to end", lambda: self._sandbox.ask("status")[name], lambda state: state != "running", judged=False
        )
        self._end(name)
        if status != 0:
            raise ClusterError(f"{name} failed.{self._sandbox.last_lines(name)}")

    def _mount(self, *arguments: str) -> None:
        self._run(Process(f"mount-{self.name}", [str(tools.busybox()), "mount", *arguments], {}, self.name))

    def _end(self, name: str) -> None:
        if name in self._running:
            self._running.remove(name)
            self._sandbox.ask("end", name=name, seconds=0)

    def _remove(self) -> None:
        self._native.access.machines.pop(self.name, None)
        for name in sorted(self._running, reverse=True):
            self._end(name)
        folders = [Path(folder, self.name) for folder in json.loads(self._native.access.details["cgroups"])]
        self._cluster.until(f"all on {self.name} to end", lambda: not _kill_all_in(folders), judged=False)
        cgroups.remove(folders)
        api = self._cluster.api.quiet
        api.request("DELETE", self._cluster.path("Node", self.name))
        for pod in dig(
            api.get("/api/v1/pods", params={"fieldSelector": f"spec.nodeName={self.name}"}).body, "items", []
        ):
            path = "/api/v1/namespaces/{namespace}/pods/{name}".format_map(pod["metadata"])
            api.request("DELETE", path, params={"gracePeriodSeconds": 0})


@contextmanager
def own_node(cluster: Cluster, namespace: Namespace) -> Iterator[OwnNode]:
    """A machine on which nothing runs until `start`. A taint keeps other tests' pods away. It has no kube-proxy."""
    cluster.require(*NEEDS)
    if not isinstance(native := cluster._context.running, NativeCluster):
        raise NotRun("needs the native back end, to add a node of the test's own. Use --k8s-backend native.")
    cluster._context.witness.saw_effect = True
    node = OwnNode(cluster, namespace, native)
    try:
        node._add()
        yield node
    finally:
        node._remove()


def _kill_all_in(folders: list[Path]) -> bool:
    """Whether these cgroups still held a process."""
    pids: set[str] = set()
    for group in (Path(path) for folder in folders for path, _, _ in os.walk(folder)):
        with suppress(OSError):
            pids.update((group / "cgroup.procs").read_text().split())
            if (group / "freezer.state").exists():  # runc may have been cut off, and on v1 the frozen don't die
                (group / "freezer.state").write_text("THAWED")
    for pid in pids - {"0"}:
        with suppress(ProcessLookupError):
            os.kill(int(pid), signal.SIGKILL)
    return bool(pids)
