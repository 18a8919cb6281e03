"""The container engine, Docker or Podman, through its own command."""

import json
import os
import shutil
import subprocess
import sys
import threading
import time
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any
from urllib.parse import urlsplit

from kubematrix.model.errors import ClusterError, Unavailable, unknown_choice

ENGINES = ("docker", "podman")
_PROVIDER = "KIND_EXPERIMENTAL_PROVIDER"
_ADDRESS = {"docker": "DOCKER_HOST", "podman": "CONTAINER_HOST"}
_OTHER_ADDRESS = {"docker": "DOCKER_CONTEXT", "podman": "CONTAINER_CONNECTION"}


class EngineError(ClusterError):
    """The engine's command failed."""


@dataclass(frozen=True)
class Engine:
    name: str
    address: str = ""
    """Kept with each cluster, so that it is found again after the user has switched to another engine."""

    @property
    def env(self) -> dict[str, str]:
        """For the engine's command, and for kind."""
        env = os.environ | {_PROVIDER: self.name}
        if self.address:
            env.pop(_OTHER_ADDRESS[self.name], None)
            env[_ADDRESS[self.name]] = self.address
        return env

    def output(
        self,
        *arguments: str,
        stdin: IO[bytes] | None = None,
        seconds: float = 120,
        cancelled: threading.Event | None = None,
    ) -> bytes:
        what, deadline = f"{self.name} {arguments[0]}", time.monotonic() + seconds
        try:
            process = subprocess.Popen(
                [self.name, *arguments],
                env=self.env,
                stdin=stdin or subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                start_new_session=True,  # Ctrl-C must not cut short a clean-up in another thread
            )
        except OSError as error:
            raise EngineError(f"{self.name} can't be run: {error.strerror}") from None
        with process:
            try:
                while not (streams := _finished(process)):
                    if cancelled and cancelled.is_set():
                        raise EngineError(f"the run ended during {what}")
                    if time.monotonic() > deadline:
                        raise EngineError(f"{what} gave no answer in {seconds:g} s")
            finally:
                process.kill()
        if process.returncode:
            lines = (streams[1] or streams[0]).decode(errors="replace").strip().splitlines()
            raise EngineError(f"{what} failed: {' '.join(lines[-3:]).rstrip('.')}")
        return streams[0]

    def run(self, *arguments: str, **options: Any) -> str:
        return self.output(*arguments, **options).decode(errors="replace")

    def has_image(self, image: str) -> bool:
        try:
            return bool(self.run("image", "inspect", "--format={{.Id}}", "--", image))
        except EngineError:
            return False

    def nodes(self, cluster: str) -> dict[str, str]:
        """A kind cluster's containers: the id of each, by its name."""
        label = f"--filter=label=io.x-k8s.kind.cluster={cluster}"
        lines = self.run("ps", "--all", "--no-trunc", label, "--format={{.Names}} {{.ID}}").splitlines()
        return dict(line.split() for line in sorted(lines))


def _finished(process: "subprocess.Popen[bytes]") -> tuple[bytes, bytes] | None:
    try:
        return process.communicate(timeout=0.5)
    except subprocess.TimeoutExpired:
        return None


@dataclass(frozen=True)
class Facts:
    """What an engine says of itself."""

    cgroup_v2: bool
    rootless: bool
    linux: bool

    @classmethod
    def parse(cls, info: Mapping[str, Any]) -> "Facts":
        if host := info.get("host"):  # Podman's form
            return cls(host.get("cgroupVersion") == "v2", bool(host.get("security", {}).get("rootless")), True)
        rootless = "name=rootless" in (info.get("SecurityOptions") or [])
        return cls(info.get("CgroupVersion") == "2", rootless, info.get("OSType") == "linux")


def find() -> tuple[Engine, Facts]:
    """The first engine that answers and can run kind's nodes. Raises Unavailable, with the remedy, otherwise."""
    wanted = os.environ.get(_PROVIDER)
    if wanted and wanted not in ENGINES:
        raise Unavailable(str(unknown_choice(_PROVIDER, wanted, ENGINES)))
    causes = []
    for name in [wanted] if wanted else ENGINES:
        try:
            return _examine(name)
        except Unavailable as error:
            causes.append(str(error))
    raise Unavailable(" ".join(causes))


def _examine(name: str) -> tuple[Engine, Facts]:
    if not shutil.which(name):
        raise Unavailable(f"{name} is not installed.")
    try:
        engine = Engine(name, _address(name))
        _refuse_remote(engine)
        info = json.loads(engine.run("info", "--format={{json .}}", seconds=30))
        if not isinstance(info, dict):
            raise EngineError("its answer is not a description of an engine")
        if failures := info.get("ServerErrors"):
            raise EngineError(failures[0].rstrip("."))
    except (EngineError, ValueError) as error:
        denied = "permission denied" in str(error).lower()
        remedy = "Join the group docker, and log in again" if denied else f"Start {name.title()}"
        raise Unavailable(f"{name} doesn't answer ({error}). {remedy}.") from None
    facts = Facts.parse(info)
    if name == "docker" and "host" in info:
        raise Unavailable("docker is Podman under another name.")
    if not facts.linux:
        raise Unavailable(f"{name} runs Windows containers. Switch it to Linux containers.")
    if facts.rootless and not facts.cgroup_v2:
        raise Unavailable(f"{name} is rootless, and kind then needs cgroup v2. Boot with it, or use a rootful engine.")
    return engine, facts


def _address(name: str) -> str:
    if (address := os.environ.get(_ADDRESS[name], "")) or name == "podman":
        return address
    return Engine(name).run("context", "inspect", "--format={{.Endpoints.docker.Host}}", seconds=30).strip()


def _refuse_remote(engine: Engine) -> None:
    address = urlsplit(engine.address)
    if address.scheme in ("tcp", "ssh") and address.hostname not in ("localhost", "127.0.0.1", "::1"):
        raise Unavailable(
            f"{engine.name} is on another machine ({address.hostname}), where kind's API server would be out of "
            f"reach. Unset {_ADDRESS[engine.name]}, or run kubematrix there."
        )


def host_pids(containers: Mapping[str, str]) -> dict[str, int]:
    """Each container's PID 1 as this process numbers it. One that runs in a virtual machine is left out."""
    found: dict[str, tuple[int, int]] = {}
    for process in Path("/proc").glob("[0-9]*") if sys.platform == "linux" else ():
        try:
            cgroups = (process / "cgroup").read_text()
            for name in (name for name, container in containers.items() if container in cgroups):
                numbers = (process / "status").read_text().partition("NSpid:")[2].partition("\n")[0].split()
                # Each pod has a PID 1 too, in a namespace that lies deeper.
                if numbers[-1:] == ["1"] and (name not in found or len(numbers) < found[name][0]):
                    found[name] = len(numbers), int(process.name)
        except OSError:
            continue
    return {name: pid for name, (_, pid) in found.items()}
