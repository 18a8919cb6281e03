"""Runs a cluster's components on request. Each request is one JSON line on a private Unix socket."""

import json
import os
import select
import socket
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

from . import cgroups, linux, machines

_LIFELINE = 0


class Supervisor:
    def __init__(self, settings: dict[str, Any]) -> None:
        self._settings = settings
        self._folder = Path(settings["folder"])
        self._cgroups = [Path(folder) for folder in settings["cgroups"]]
        self._nodes: dict[str, int] = {}
        self._processes: dict[str, subprocess.Popen[bytes]] = {}
        self._tied_to_owner = True

    def serve(self, control: socket.socket) -> None:
        while True:
            ready = select.select([control.fileno(), *([_LIFELINE] if self._tied_to_owner else [])], [], [], 1.0)[0]
            self._reap()
            if _LIFELINE in ready:
                self.stop()
            if control.fileno() in ready:
                with suppress(OSError), control.accept()[0] as connection:
                    connection.settimeout(5)
                    if line := connection.makefile("rb").readline():
                        connection.sendall(json.dumps(self._answer(json.loads(line))).encode())

    def add_node(self, name: str, address: str, routes: list[str], links: dict[str, str]) -> None:
        def become_node() -> None:
            try:
                folders = [folder / name for folder in self._cgroups]
                machines.become_node(name, folders, self._settings["visible"], links)
            except OSError as error:
                print(f"{name}: {error}", file=sys.stderr, flush=True)
                raise

        busybox = self._settings["busybox"]
        holder = subprocess.Popen([busybox, "sleep", "inf"], stdin=subprocess.DEVNULL, preexec_fn=become_node)
        self._processes[name], self._nodes[name] = holder, holder.pid
        machines.connect_node(busybox, holder.pid, name, self._settings["address"], address, routes)

    def spawn(self, name: str, command: list[str], env: dict[str, str], node: str | None) -> None:
        def prepare() -> None:
            linux.die_with_parent()
            if node:
                cgroups.join([folder / node / "system" for folder in self._cgroups])
                linux.enter(self._nodes[node], *machines.NODE_NAMESPACES)

        with (self._folder / "logs" / f"{name}.log").open("ab") as log:
            self._processes[name] = subprocess.Popen(
                command, env=env, stdin=subprocess.DEVNULL, stdout=log, stderr=log, preexec_fn=prepare
            )

    def end(self, name: str, seconds: float) -> None:
        """Ends one process, with SIGKILL after `seconds`, and forgets it."""
        process = self._processes.pop(name)
        process.terminate()
        try:
            process.wait(seconds)
        except subprocess.TimeoutExpired:
            process.kill()
            process.wait()

    def status(self) -> dict[str, str | int]:
        """Each process as "running", "frozen" or its exit status."""
        states: dict[str, str | int] = {}
        for name, process in self._processes.items():
            if (code := process.poll()) is not None:
                states[name] = code
            else:
                state = Path(f"/proc/{process.pid}/stat").read_bytes().rpartition(b") ")[2][:1]
                states[name] = "frozen" if state == b"T" else "running"
        return states

    def pids(self) -> dict[str, int]:
        """As seen from inside the PID namespace."""
        return {name: process.pid for name, process in self._processes.items()}

    def detach(self) -> None:
        self._tied_to_owner = False

    def stop(self) -> None:
        if os.getpid() != 1:  # PID 1's exit ends the others by itself
            for process in self._processes.values():
                process.kill()
            for process in self._processes.values():
                process.wait()
        os._exit(0)

    def _answer(self, request: dict[str, Any]) -> dict[str, Any]:
        try:
            return {"result": getattr(self, request.pop("do"))(**request)}
        except (OSError, KeyError, subprocess.SubprocessError) as error:
            return {"error": str(error)}

    def _reap(self) -> None:
        # As PID 1 we inherit orphans, such as containerd's shims.
        with suppress(ChildProcessError):
            while (child := os.waitpid(-1, os.WNOHANG))[0]:
                for process in self._processes.values():
                    if process.pid == child[0] and process.returncode is None:
                        process.returncode = os.waitstatus_to_exitcode(child[1])
