"""A further scheduler or controller manager for the test's cluster, whose metrics the test can read."""

import http.client
import ssl
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager

from kubematrix.parts.own_components import _Programs
from kubematrix.testing import Cluster, ClusterError, Object, metric_samples, scaled

__all__ = ["Measured", "measured_controllers", "measured_scheduler"]


class Measured:
    """A running program, which serves its metrics to anyone on the loopback of `cluster.local_machine()`."""

    def __init__(self, cluster: Cluster, programs: _Programs, name: str, flags: Mapping[str, str]) -> None:
        self._machine, self._programs, self._port = cluster.local_machine(), programs, programs.port()
        serving = {
            "bind-address": "127.0.0.1",
            "secure-port": str(self._port),
            "authorization-always-allow-paths": "/metrics",
        }
        self.command = [name, *(f"--{flag}={value}" for flag, value in flags.items())]
        """Without the flags for serving."""
        programs.start_release(name, {**flags, **serving})
        programs.wait(f"the test's own {name} to serve", self._serves)

    def total(self, metric: str, /, **labels: str) -> float | None:
        """The sum of the series of this name that have these labels, or None if there is none."""
        self._programs.check()
        samples = metric_samples(self._scrape(), metric)
        values = [sample.value for sample in samples if labels.items() <= sample.labels.items()]
        return sum(values) if values else None

    def series(self, metric: str) -> list[str]:
        """The lines of this name, for a note."""
        return [line for line in self._scrape().splitlines() if line.startswith(metric)]

    def _serves(self) -> bool:
        try:
            return bool(self._scrape())
        except ClusterError:
            return False

    def _scrape(self) -> str:
        tls = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        tls.check_hostname, tls.verify_mode = False, ssl.CERT_NONE  # its certificate exists only in its memory
        try:
            with self._machine.socket() as plain, closing(http.client.HTTPConnection("127.0.0.1")) as connection:
                plain.settimeout(scaled(30))
                plain.connect(("127.0.0.1", self._port))
                connection.sock = tls.wrap_socket(plain)
                connection.request("GET", "/metrics")
                reply = connection.getresponse()
                status, text = reply.status, reply.read().decode()
        except (OSError, http.client.HTTPException) as error:
            raise ClusterError(f"the metrics of the test's own {self.command[0]} can't be read: {error}") from None
        if status != 200:
            raise ClusterError(f"the test's own {self.command[0]} answers {status} for its metrics: {text[:200]}")
        return text


@contextmanager
def measured_scheduler(cluster: Cluster, name: str, settings: Object | None = None) -> Iterator[Measured]:
    """It takes the pods whose `schedulerName` is `name`. `settings` are top-level fields of its configuration."""
    with _Programs(cluster) as programs:
        flags = {"config": programs.write_scheduler_config({"schedulerName": name}, settings)}
        yield Measured(cluster, programs, "kube-scheduler", flags)


@contextmanager
def measured_controllers(cluster: Cluster, controllers: str) -> Iterator[Measured]:
    """A controller manager with this --controllers. They act on the whole cluster, so it must be one of ours."""
    cluster.require("flags", "cluster-changes")
    with _Programs(cluster) as programs:
        flags = {"kubeconfig": str(cluster.kubeconfig), "leader-elect": "false", "controllers": controllers}
        flags["flex-volume-plugin-dir"] = str(programs.folder / "volume-plugins")
        if not cluster.version.at_least("1.23"):
            flags["port"] = "0"
        yield Measured(cluster, programs, "kube-controller-manager", flags)
