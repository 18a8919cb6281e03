"""Runs `kind create cluster`, and waits until the cluster can serve tests."""

import base64
import re
import subprocess
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import msgspec
import yaml

from kubematrix.backends import storage
from kubematrix.backends.kind import config
from kubematrix.backends.kind.cluster import KindCluster
from kubematrix.backends.nodes import UNINITIALIZED
from kubematrix.client.endpoint import Credentials
from kubematrix.client.reply import Object, dig, has_condition
from kubematrix.client.waiting import WaitExpired, poll
from kubematrix.files import data_file, write_atomically
from kubematrix.model.errors import ClusterError

CREATE_SECONDS = 600
READY_SECONDS = 300
_SYSTEM = "/apis/apps/v1/namespaces/kube-system"
_NO_BALANCERS = "node.kubernetes.io/exclude-from-external-load-balancers"
_AT_ONCE = {"type": "RollingUpdate", "rollingUpdate": {"maxUnavailable": "100%"}}
_DAEMONS = ("updatedNumberScheduled", "numberReady")
_REPLICAS = ("replicas", "updatedReplicas", "readyReplicas")
_CRASH_CHECK_SECONDS = 10
_ADDRESSES = "{{range .NetworkSettings.Networks}}{{.IPAddress}} {{end}}"
_POD_RANGE = "10.244.0.0/16"  # kind's default


class Startup:
    def __init__(self, cluster: KindCluster, cancelled: threading.Event) -> None:
        self._cluster, self._cancelled = cluster, cancelled
        self._spec, self._folder = cluster.access.spec, Path(cluster.access.folder)
        self._nodes = max(self._spec.nodes, 1)
        self._crashing: list[str] = []
        self._checked = time.monotonic()

    def create(self, kind: Path, image: str) -> None:
        """Afterwards the API server answers, and the cluster's access holds its credentials."""
        access = self._cluster.access
        settings = config.write(self._spec, image, self._folder)
        # --retain, because a failed cluster's logs are read before it is removed.
        command = [str(kind), "create", "cluster", "--retain", f"--name={access.name}", f"--config={settings}"]
        with (
            (self._folder / "kind.log").open("wb") as log,
            subprocess.Popen(
                [*command, f"--kubeconfig={access.kubeconfig}"],
                env=self._cluster.engine.env | {"KUBECONFIG": access.kubeconfig},
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            ) as process,
        ):
            try:
                self._wait("kind to finish", lambda: process.poll() is not None or "it runs", CREATE_SECONDS)
            finally:
                self._end(process)
        if process.returncode:
            raise ClusterError(f"kind create cluster exited with {process.returncode}.")
        self._cluster.access = msgspec.structs.replace(access, credentials=self._credentials())

    def finish(self, workload: Path) -> None:
        self._prepare_nodes()
        if self._spec.default_storage:
            self._provide_storage()
        self._tune_dns()
        self._admit_balancers()
        if operations := config.proxy_operations(self._spec):
            self._patch(f"{_SYSTEM}/daemonsets/kube-proxy", operations)
        self._cluster.load_image(workload)
        self._wait("the nodes to be ready", self._nodes_ready)
        self._wait("kube-proxy to run", lambda: self._rolled_out("daemonsets/kube-proxy", _DAEMONS, self._nodes))
        if self._spec.nodes and not self._awaits_a_cloud:
            self._wait("CoreDNS to serve", lambda: self._rolled_out("deployments/coredns", _REPLICAS, 1))

    def explain(self) -> str:
        """The last lines of the components that gave up, or else of kind and the kubelet."""
        logs = {name: text.strip().splitlines() for name, text in self._cluster.logs().items()}
        shown = [name for name in logs if name in self._crashing]
        shown = shown or [name for name in logs if name == "kind" or name.startswith("kubelet-")]
        return "".join(f"\nThe last lines of {name}:{_telling_lines(logs[name])}" for name in shown)

    def _end(self, process: "subprocess.Popen[bytes]") -> None:
        # A container that the engine is still making would appear after the clean-up.
        deadline = time.monotonic() + 60
        with suppress(ClusterError):
            while process.poll() is None and time.monotonic() < deadline:
                if len(self._cluster.engine.nodes(self._cluster.access.name)) >= self._nodes:
                    break
                time.sleep(0.1)
        process.kill()

    def _credentials(self) -> Credentials:
        kubeconfig = yaml.safe_load(Path(self._cluster.access.kubeconfig).read_bytes())
        fields = kubeconfig["clusters"][0]["cluster"] | kubeconfig["users"][0]["user"]
        files = {"certificate-authority": "ca.crt", "client-certificate": "admin.crt", "client-key": "admin.key"}
        for field, name in files.items():
            write_atomically(self._folder / name, base64.b64decode(fields[f"{field}-data"]), mode=0o600)
        return Credentials(fields["server"], *(str(self._folder / name) for name in files.values()))

    def _prepare_nodes(self) -> None:
        engine = self._cluster.engine
        nodes = list(engine.nodes(self._cluster.access.name))
        for node in nodes:
            # kind 0.31's images close it to a hook of the pods in user namespaces: kubernetes-sigs/kind#4178.
            engine.run("exec", node, "chmod", "755", "/kind")
        if self._spec.sealed:
            addresses = engine.run("inspect", f"--format={_ADDRESSES}", *nodes).split()
            pods = self._spec.setup.flags.get("controller-manager", {}).get("cluster-cidr", _POD_RANGE).split(",")[0]
            for node in nodes:
                engine.run("exec", node, "sh", f"{config.MOUNT}/seal", pods, *addresses)

    def _provide_storage(self) -> None:
        """An image without a provisioner gets the in-tree one from kind, in whose directories only root can write."""
        api, engine, name = self._cluster.api.quiet, self._cluster.engine, self._cluster.access.name
        if self._get(path := f"{storage.CLASSES}/{storage.NAME}").get("provisioner") != "kubernetes.io/host-path":
            return
        api.request("DELETE", path)
        storage.create_default_class(api)
        kubeconfig = engine.output("exec", f"{name}-control-plane", "cat", "/etc/kubernetes/admin.conf")
        write_atomically(self._folder / "node/admin.conf", kubeconfig, mode=0o600)
        write_atomically(self._folder / "node/local-volumes", data_file("kind-node/local-volumes").read_bytes())
        for node in engine.nodes(name):
            script = ["sh", f"{config.MOUNT}/local-volumes", storage.PROVISIONER, node]
            engine.run("exec", "--detach", f"--env=KUBECONFIG={config.MOUNT}/admin.conf", node, *script)

    def _tune_dns(self) -> None:
        """One replica, probed every second: with kubeadm's settings, DNS is ready up to 10 s after it serves."""
        probe = "/spec/template/spec/containers/0/readinessProbe"
        values = {"/spec/replicas": 1, f"{probe}/periodSeconds": 1, f"{probe}/failureThreshold": 30}
        operations = [{"op": "add", "path": path, "value": value} for path, value in values.items()]
        operations.append({"op": "add", "path": "/spec/strategy", "value": _AT_ONCE})
        self._patch(f"{_SYSTEM}/deployments/coredns", operations)

    def _admit_balancers(self) -> None:
        """The control plane is one of our nodes. kind takes this label of kubeadm's at most off a lone one."""
        node = f"/api/v1/nodes/{self._cluster.access.name}-control-plane"
        self._patch(node, {"metadata": {"labels": {_NO_BALANCERS: None}}}, "merge")

    def _patch(self, path: str, patch: object, style: str = "json") -> None:
        reply = self._cluster.api.quiet.request("PATCH", path, patch, content_type=f"application/{style}-patch+json")
        if not reply.ok:
            raise ClusterError(f"the cluster could not be set up: {reply}")

    @property
    def _awaits_a_cloud(self) -> bool:
        """Its nodes take no pod, not even CoreDNS, until a test's provider has initialized them."""
        return self._spec.setup.flags.get("kubelet", {}).get("cloud-provider") == "external"

    def _nodes_ready(self) -> bool | str:
        nodes = self._get("/api/v1/nodes").get("items") or []
        for node in nodes:
            taints = [taint for taint in dig(node, "spec.taints", []) if taint["key"] != UNINITIALIZED]
            if taints or not has_condition(node, "Ready"):
                return f"{node['metadata']['name']}: {dig(node, 'status.conditions', [])[-1:]}, taints {taints}"
        return len(nodes) == self._nodes or f"{len(nodes)} nodes"

    def _rolled_out(self, path: str, counts: tuple[str, ...], pods: int) -> bool | str:
        found = self._get(f"{_SYSTEM}/{path}")
        status = found.get("status", {})
        current = status.get("observedGeneration") == dig(found, "metadata.generation")
        return (current and all(status.get(count) == pods for count in counts)) or str(status)

    def _get(self, path: str) -> Object:
        reply = self._cluster.api.quiet.get(path)
        return reply.body if reply.ok else {}

    def _wait(self, what: str, look: Callable[[], bool | str], seconds: float = READY_SECONDS) -> None:
        """`look` returns True, or what it sees instead."""
        try:
            poll(what, look, lambda state: state is True, seconds=seconds, watchdog=self._watch, longest_pause=0.1)
        except WaitExpired as error:
            raise ClusterError(f"{error}.") from None

    def _watch(self) -> None:
        if self._cancelled.is_set():
            raise ClusterError("the run ended while the cluster was starting.")
        if time.monotonic() - self._checked > _CRASH_CHECK_SECONDS:  # kubeadm itself would wait for four minutes
            self._crashing, self._checked = self._cluster.crashing(), time.monotonic()
            if self._crashing:
                raise ClusterError(f"{', '.join(self._crashing)} keeps exiting.")


def _telling_lines(lines: list[str]) -> str:
    """A program's verdict is often followed by its usage, or by a long trace."""
    verdicts = [line for line in lines if re.match(r"error\b|F\d{4} |panic:|.*\"command failed\"", line, re.IGNORECASE)]
    return "".join(f"\n  {line[:400]}" for line in list(dict.fromkeys(verdicts or lines))[-8:])
