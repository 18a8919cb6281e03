"""The owner's side of a sandbox: starting it, and asking its supervisor for things."""

import json
import os
import select
import signal
import socket
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from kubematrix.backends.native.sandbox import linux
from kubematrix.model.errors import ClusterError

_LOG_BYTES = 2 << 20
# -I and -S keep the environment and site-packages out; the package's parent is the only addition.
_BOOTSTRAP = "import runpy, sys; sys.path.append(sys.argv.pop(1)); runpy.run_module('sandbox')"


class Sandbox:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._guard: subprocess.Popen[bytes] | None = None

    def launch(self, settings: dict[str, Any], listener: socket.socket) -> int:
        """Starts the guard, tied to this process by its standard input. Returns its process id."""
        (self.folder / "logs").mkdir()
        with socket.socket(socket.AF_UNIX) as control, (self.folder / "logs/sandbox.log").open("ab") as log:
            with self._socket_path() as path:
                control.bind(path)
            control.listen(64)
            handles = {"control": control.fileno(), "listener": listener.fileno()}
            arguments = [str(Path(__file__).parent), json.dumps(settings | handles | {"folder": str(self.folder)})]
            self._guard = subprocess.Popen(
                [sys.executable, "-I", "-S", "-c", _BOOTSTRAP, *arguments],
                stdin=subprocess.PIPE,
                stdout=log,
                stderr=log,
                cwd="/",
                pass_fds=list(handles.values()),
                start_new_session=True,  # Ctrl-C is the owner's to handle
            )
        return self._guard.pid

    def ask(self, do: str, **arguments: Any) -> Any:
        try:
            with socket.socket(socket.AF_UNIX) as connection, self._socket_path() as path:
                connection.settimeout(60)
                connection.connect(path)
                connection.sendall(json.dumps({"do": do, **arguments}).encode() + b"\n")
                answer = json.loads(connection.makefile("rb").read())
        except (OSError, ValueError):
            raise ClusterError(f"the cluster's supervisor is gone.{self.last_lines('sandbox')}") from None
        if "error" in answer:
            raise ClusterError(f"the cluster's supervisor failed: {answer['error']}{self.last_lines('sandbox')}")
        return answer["result"]

    def check_processes(self) -> None:
        """Raises if a component has ended or is frozen. A task, whose name ends in "-task", is meant to end."""
        for name, state in self.ask("status").items():
            if state != "running" and not name.endswith("-task"):
                how = "is frozen" if isinstance(state, str) else _ending(state)
                raise ClusterError(f"{name} {how}.{self.last_lines(name)}")

    def host_pids(self, guard: int) -> dict[str, int]:
        """The supervisor's and each of its processes' id, as this process sees them."""
        supervisor = _children(guard)[0]
        by_inner_id = {}
        for child in _children(supervisor):
            with suppress(OSError):
                status = Path(f"/proc/{child}/status").read_text()
                by_inner_id[int(status.partition("NSpid:")[2].partition("\n")[0].split()[-1])] = child
        inner = self.ask("pids")
        return {"supervisor": supervisor} | {
            name: by_inner_id[pid] for name, pid in inner.items() if pid in by_inner_id
        }

    def log(self, name: str) -> str:
        try:
            with (self.folder / "logs" / f"{name}.log").open("rb") as file:
                file.seek(max(file.seek(0, os.SEEK_END) - _LOG_BYTES, 0))
                return file.read().decode(errors="replace")
        except OSError:
            return ""

    def last_lines(self, name: str) -> str:
        lines = self.log(name).splitlines()
        # A refused flag is followed by pages of usage, and a Go panic by pages of stacks.
        causes = [n for n, line in enumerate(lines) if line.startswith(("Error: ", "panic: ", "unknown flag"))]
        shown = lines[causes[-1] : causes[-1] + 2] if causes and causes[-1] < len(lines) - 12 else lines[-12:]
        return "".join([f" The end of {name}'s log:", *(f"\n    {line[:400]}" for line in shown)]) if lines else ""

    def end(self, guard: int | None) -> None:
        """Ends every process, and returns when the guard has cleaned up."""
        pid = self._guard.pid if self._guard and self._guard.returncode is None else guard
        if pid:
            with suppress(ProcessLookupError, FileNotFoundError):
                self._end_guard(pid)
        if self._guard:
            self._guard.communicate(timeout=5)

    def _end_guard(self, pid: int) -> None:
        handle = linux.open_process(pid)
        try:
            # The id may have passed to another process since it was recorded.
            if json.dumps(str(self.folder)).encode() not in Path(f"/proc/{pid}/cmdline").read_bytes():
                return
            with suppress(ClusterError):
                self.ask("stop")
            for ending, seconds in ((0, 10), (signal.SIGTERM, 20), (signal.SIGKILL, 5)):
                linux.signal_process(handle, ending)
                exited = select.poll()
                exited.register(handle)
                if exited.poll(seconds * 1000):
                    return
        finally:
            os.close(handle)

    @contextmanager
    def _socket_path(self) -> Iterator[str]:
        # A socket's path may be only 107 bytes long, and the cache can be anywhere.
        handle = os.open(self.folder, os.O_PATH)
        try:
            yield f"/proc/self/fd/{handle}/control.sock"
        finally:
            os.close(handle)


def _ending(code: int) -> str:
    return f"was killed by {signal.Signals(-code).name}" if code < 0 else f"exited with status {code}"


def _children(parent: int) -> list[int]:
    found = []
    # Not "[0-9]*/stat": glob would look into each folder, and raise if that process is just ending.
    for process in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            if int((process / "stat").read_bytes().rpartition(b") ")[2].split()[1]) == parent:
                found.append(int(process.name))
    return found
