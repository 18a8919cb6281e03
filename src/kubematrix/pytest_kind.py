"""The `kind_cluster` fixture that pytest-kind documents, on the cluster of each --k8s-version.

Put `from kubematrix.pytest_kind import kind_cluster` into conftest.py.
"""

import os
import re
import shlex
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

import pytest
import yaml

from kubematrix.files import write_atomically
from kubematrix.model.errors import InputError, NotRun
from kubematrix.testing import Cluster

__all__ = ["KindCluster", "kind_cluster"]

_FORWARDING = re.compile(r"^Forwarding from \S+:(\d+) ->", re.MULTILINE)
_TOO_EARLY = re.compile(r"not running|not found")


class KindCluster:
    def __init__(self, cluster: Cluster, folder: Path) -> None:
        self.cluster = cluster
        """kubematrix's own view of it."""
        self.name = cluster.name
        self.kubeconfig_path = folder / "kubeconfig"
        """A copy, which a suite may change."""
        write_atomically(self.kubeconfig_path, self._kubeconfig(), mode=0o600)

    @cached_property
    def kubectl_path(self) -> Path:
        """The release's own, or where there is none for this machine, the one on PATH."""
        try:
            return self.cluster.program("kubectl")
        except NotRun:
            if not (installed := shutil.which("kubectl")):
                raise
            return Path(installed)

    @cached_property
    def kind_path(self) -> Path:
        from kubematrix.backends.kind.backend import KIND_FOR_BUILT_IMAGES
        from kubematrix.backends.kind.program import kind_program

        if self.cluster.backend != "kind":
            raise NotRun("the test runs kind itself, which doesn't know this cluster. Use --k8s-backend kind.")
        return kind_program(KIND_FOR_BUILT_IMAGES)

    @cached_property
    def api(self) -> Any:
        """An HTTPClient of pykube."""
        try:
            import pykube
        except ImportError:
            raise InputError("kind_cluster.api is a client of pykube. Run: pip install pykube-ng") from None
        client = pykube.HTTPClient(pykube.KubeConfig.from_file(self.kubeconfig_path))
        client.session.trust_env = not self.cluster.disposable  # it would send even loopback through HTTPS_PROXY
        return client

    def load_docker_image(self, docker_image: str) -> None:
        self.cluster.load_image(docker_image)

    def kubectl(self, *args: str | Path, **options: Any) -> str:
        """Its standard output. Raises CalledProcessError if it fails. `options` are those of subprocess."""
        options = {"encoding": "utf-8", **options, "env": self._environment(options.get("env"))}
        title = shlex.join(["kubectl", *map(str, args)])
        try:
            output: str = subprocess.check_output([self.kubectl_path, *args], **options)
        except subprocess.CalledProcessError as error:
            self.cluster.api.note("command", f"{title} -> {error.returncode}")
            raise
        self.cluster.api.note("command", f"{title} -> 0")  # without its output, which may be a token or a Secret
        return output

    @contextmanager
    def port_forward(
        self, service_or_pod_name: str, remote_port: int | str, *args: str, local_port: int | None = None
    ) -> Iterator[int]:
        """Yields the local port of a `kubectl port-forward`, to which `args` go. It waits for the pod to run."""
        command = [str(self.kubectl_path), "port-forward", service_or_pod_name, f"{local_port or ''}:{remote_port}"]
        with tempfile.TemporaryDirectory() as folder, ExitStack() as running:
            log = Path(folder, "log")

            def start() -> "subprocess.Popen[bytes]":
                running.close()
                with log.open("wb") as file:
                    started = subprocess.Popen([*command, *args], env=self._environment(), stdout=file, stderr=file)
                running.enter_context(started)
                running.callback(started.kill)
                return started

            process, complaint = start(), ""

            def look() -> str:
                nonlocal process, complaint
                ended = process.poll() is not None
                said = log.read_text(errors="replace")
                if ended:
                    assert _TOO_EARLY.search(said), f"kubectl port-forward failed: {said.strip()}"
                    process, complaint = start(), said
                return said or complaint

            said = self.cluster.until(f"a port-forward to {service_or_pod_name}", look, _FORWARDING.search)
            yield int(_FORWARDING.findall(said)[0])

    def _environment(self, given: dict[str, str] | None = None) -> dict[str, str]:
        cache = {"KUBECACHEDIR": str(self.kubeconfig_path.with_name("cache"))}
        return cache | dict(os.environ if given is None else given) | {"KUBECONFIG": str(self.kubeconfig_path)}

    def _kubeconfig(self) -> str:
        """A cluster of ours gets the names that kind gives."""
        config = yaml.safe_load(self.cluster.kubeconfig.read_bytes())
        if self.cluster.disposable:
            config["current-context"] = name = f"kind-{self.name}"
            config["contexts"][0]["context"].update(cluster=name, user=name)
            for section in ("contexts", "clusters", "users"):
                config[section][0]["name"] = name
        return yaml.safe_dump(config)


def _start_a_system_pod(cluster: Cluster) -> None:
    """Suites for kind count on a pod in kube-system that they can list. A native cluster's components are processes."""
    system = cluster.in_namespace("kube-system")
    needs_token = not cluster.version.at_least("1.24")
    system.wait("ServiceAccount", "default", lambda found: not needs_token or found.get("secrets"), judged=False)
    system.start(system.pod("kubematrix-idle", tolerations=[{"operator": "Exists"}]))


@pytest.fixture(scope="session")
def kind_cluster(session_cluster: Cluster) -> Iterator[KindCluster]:
    """As pytest-kind's. The tests that use it run once on each version, in their order."""
    session_cluster.require("cluster-changes")  # we can't see what kubectl does
    if session_cluster.backend == "native" and session_cluster.offers("node"):
        _start_a_system_pod(session_cluster)
    with tempfile.TemporaryDirectory(prefix="kubematrix-kind-") as folder:
        yield KindCluster(session_cluster, Path(folder))
