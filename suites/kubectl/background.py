"""A kubectl that runs beside the test."""

import os
import subprocess
import tempfile
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Running:
    process: subprocess.Popen
    log: Path

    @property
    def status(self):
        return self.process.poll()

    def said(self):
        """Its output and errors so far."""
        return self.log.read_text()


@contextmanager
def running_kubectl(cluster, namespace, *words):
    machine = cluster.local_machine()
    with tempfile.TemporaryDirectory() as home, (log := Path(home, "log")).open("wb") as file:
        env = {"PATH": os.environ.get("PATH", ""), "HOME": home, "KUBECONFIG": str(cluster.kubeconfig)}
        command = [cluster.program("kubectl"), f"--namespace={namespace.name}", *words]
        with machine.running(command, file, env | cluster.local_environment(machine)) as process:
            try:
                yield Running(process, log)
            finally:
                cluster.api.note("command", f"kubectl {' '.join(words)} -> {process.poll()}", log.read_text())
