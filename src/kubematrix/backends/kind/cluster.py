"""A running kind cluster."""

import json
import re
from contextlib import suppress
from pathlib import Path

from kubematrix.backends import registry
from kubematrix.backends.base import Access, RunningCluster
from kubematrix.backends.kind import processes
from kubematrix.backends.kind.engine import Engine, EngineError
from kubematrix.binaries.releases import Releases
from kubematrix.model.errors import ClusterError, InputError, NotRun, Unavailable

_LINES = 2000
_CONTAINER_LOGS = f"tail -v -n {_LINES} /var/log/pods/kube-system_*/*/*.log 2>/dev/null; true"
_RESTARTS = "systemctl show --property=NRestarts kubelet; ls /var/log/pods/kube-system_*/*/*.log 2>/dev/null; true"
_CONTROL_PLANE = ("etcd", "apiserver", "controller-manager", "scheduler")


class KindCluster(RunningCluster):
    def __init__(self, access: Access, claim: registry.Claim | None = None) -> None:
        super().__init__(access)
        self.engine = Engine(access.details["engine"], access.details["address"])
        self._claim = claim

    def remember_processes(self) -> None:
        found = {node: processes.components(self._processes(node)) for node in self.engine.nodes(self.access.name)}
        self.access.details["processes"] = json.dumps(found)

    def check_history(self) -> None:
        for node, original in json.loads(self.access.details.get("processes", "{}")).items():
            if troubles := processes.troubles(original, self._processes(node)):
                raise ClusterError(f"on {node}, {' and '.join(troubles)}")

    def logs(self) -> dict[str, str]:
        """Named as the native back end names them: apiserver, kubelet-NODE, proxy-NODE and so on."""
        logs: dict[str, str] = {}
        with suppress(OSError):
            logs["kind"] = Path(self.access.folder, "kind.log").read_text(encoding="utf-8", errors="replace")
        with suppress(EngineError):
            for node in self.engine.nodes(self.access.name):
                with suppress(EngineError):  # one that has stopped has only its boot log
                    logs[f"boot-{node}"] = self.engine.run("logs", f"--tail={_LINES}", node)
                    for unit in ("kubelet", "containerd"):
                        journal = ["journalctl", "--quiet", "--output=cat", f"--lines={_LINES}", f"--unit={unit}"]
                        logs[f"{unit}-{node}"] = self.engine.run("exec", node, *journal)
                    logs |= container_logs(node, self.engine.run("exec", node, "sh", "-c", _CONTAINER_LOGS))
        return {name: text for name, text in logs.items() if text}

    def crashing(self) -> list[str]:
        """The components that keep exiting, by the names of their logs."""
        names = []
        with suppress(EngineError):  # the nodes may not be there yet
            for node in self.engine.nodes(self.access.name):
                names += crashing_on(node, self.engine.run("exec", node, "sh", "-c", _RESTARTS))
        return names

    def program(self, name: str) -> Path:
        if "binaries" in self.access.lacks:
            return super().program(name)
        try:
            return Releases(self.access.details["mirror"]).program(self.access.spec.version, name)
        except Unavailable as error:
            raise NotRun(str(error)) from None

    def load_image(self, archive: Path) -> None:
        for node in self.engine.nodes(self.access.name):
            # Its name depends on the host's file system. kind's own loading asks in the same way.
            config = self.engine.run("exec", node, "cat", "/etc/containerd/config.toml")
            snapshotter = [f"--snapshotter={name}" for name in re.findall(r'snapshotter = "([\w-]+)"', config)[:1]]
            ctr = ["ctr", "--namespace=k8s.io", "images", "import", *snapshotter, "-"]
            try:
                with archive.open("rb") as file:
                    self.engine.run("exec", "--interactive", node, *ctr, stdin=file, seconds=600)
            except OSError as error:
                raise InputError(f"can't read {archive}: {error.strerror}. Check the path.") from None
            except EngineError as error:
                raise ClusterError(f"{archive} could not be loaded: {error}") from None

    def keep(self) -> None:
        assert self._claim
        self._claim.keep()

    def stop(self) -> None:
        """As `kind delete cluster` does it, but with no need to have kind, or to fetch it, in a later run."""
        try:
            if nodes := self.engine.nodes(self.access.name):
                self.engine.run("rm", "--force", "--volumes", *nodes.values(), seconds=150)
            if self.engine.name == "podman":
                self._remove_volumes()
            registry.forget(Path(self.access.folder))
        except EngineError as error:
            raise ClusterError(f"{error}. Start {self.engine.name.title()}, and run kubematrix clean.") from None
        finally:
            if self._claim:
                self._claim.release()

    def _processes(self, node: str) -> str:
        try:
            return self.engine.run("exec", node, "sh", "-c", processes.LISTING)
        except EngineError as error:
            raise ClusterError(f"{node} doesn't answer: {error}") from None

    def _remove_volumes(self) -> None:
        """On Podman, kind makes each node's volume first, with the node's name as a label."""
        workers = [f"worker{number if number > 1 else ''}" for number in range(1, self.access.spec.nodes)]
        for role in ("control-plane", *workers):
            label = f"--filter=label={self.access.name}-{role}"
            if volumes := self.engine.run("volume", "ls", "--quiet", label).split():
                self.engine.run("volume", "rm", "--force", *volumes)


def container_logs(node: str, tails: str) -> dict[str, str]:
    """Splits the output of `tail -v` over a node's log files by container, without the runtime's prefixes."""
    logs: dict[str, str] = {}
    parts = re.split(r"^==> /var/log/pods/[^/]+/(?:kube-)?([\w.-]+)/\d+\.log <==\n", tails, flags=re.MULTILINE)
    for container, text in zip(parts[1::2], parts[2::2], strict=True):
        name = _log_name(container, node)
        logs[name] = logs.get(name, "") + re.sub(r"^\S+ std(?:out|err) [FP] ", "", text, flags=re.MULTILINE)
    return logs


def crashing_on(node: str, restarts: str) -> list[str]:
    """A container's log is named after its restart count. A few restarts are normal while the others start."""
    counts = re.findall(r"/(?:kube-)?([\w.-]+)/(\d+)\.log$", restarts, flags=re.MULTILINE)
    names = {_log_name(container, node) for container, count in counts if int(count) >= 3}
    if (kubelet := re.search(r"NRestarts=(\d+)", restarts)) and int(kubelet[1]) >= 15:
        names.add(f"kubelet-{node}")
    return sorted(names)


def _log_name(container: str, node: str) -> str:
    return container if container in _CONTROL_PLANE else f"{container}-{node}"
