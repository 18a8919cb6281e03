"""Owns the clusters of a run on one machine: starts them in the background, and ends them all."""

import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import msgspec

from kubematrix.backends.base import Access, Backend, RunningCluster
from kubematrix.binaries import progress
from kubematrix.model.errors import KubematrixError
from kubematrix.model.spec import Spec


class Started(msgspec.Struct, frozen=True):
    """How a start ended: with access to the cluster, or with an error."""

    key: str
    access: Access | None = None
    error: str | None = None
    seconds: float = 0.0


class Pool:
    def __init__(self, backend: Backend) -> None:
        self._backend = backend
        self._clusters: dict[str, RunningCluster] = {}
        self._threads: list[threading.Thread] = []
        self._lock = threading.Lock()
        self._closed = False
        self.problems: list[str] = []
        self.kept: list[Access] = []

    def prefetch(self, specs: list[Spec]) -> None:
        def fetch() -> None:
            for spec in specs:
                with suppress(KubematrixError, OSError):  # its start meets the same error, and reports it
                    if not self._closed:
                        self._backend.prepare(spec)

        self._run(fetch)

    def start(self, spec: Spec, done: Callable[[Started], None]) -> None:
        def start() -> None:
            try:
                self._backend.prepare(spec)
                began = time.monotonic()
                cluster = self._backend.start(spec)
            except Exception as error:
                known = isinstance(error, KubematrixError)
                return done(Started(spec.key, error=str(error) if known else f"{type(error).__name__}: {error}"))
            with self._lock:
                if wanted := not self._closed:
                    self._clusters[spec.key] = cluster
            if wanted:
                return done(Started(spec.key, cluster.access, seconds=time.monotonic() - began))
            return self._end(cluster, None, False)

        self._run(start)

    def stop(
        self,
        key: str,
        *,
        logs: Path | None,
        keep: bool,
        done: Callable[[], None] = lambda: None,
        check: Path | None = None,
    ) -> None:
        """Ends a cluster in the background, after writing its logs to `logs`.

        With `check`, a cluster that has broken unnoticed is a problem of the run, and its logs go there.
        """
        with self._lock:
            cluster = self._clusters.pop(key, None)

        def stop() -> None:
            if cluster:
                broken = check and not self._is_sound(cluster)
                self._end(cluster, check if broken else logs, keep)
            done()

        self._run(stop)

    def close(self) -> None:
        """Ends every cluster, also those that are still starting, and gives up their downloads."""
        with self._lock:
            self._closed = True
            keys = list(self._clusters)
        self._backend.cancelled.set()
        progress.cancelled.set()
        for key in keys:
            self.stop(key, logs=None, keep=False)
        deadline = time.monotonic() + 180
        for thread in self._threads:
            thread.join(max(deadline - time.monotonic(), 0))
        progress.cancelled.clear()
        if any(thread.is_alive() for thread in self._threads):
            self.problems.append("a cluster did not stop within 180 s. Run kubematrix clean.")

    def _is_sound(self, cluster: RunningCluster) -> bool:
        try:
            cluster.check_thoroughly()
        except (KubematrixError, OSError) as error:
            access = cluster.access
            self.problems.append(f"the cluster {access.name} of {access.spec.release} broke during its tests: {error}")
            return False
        return True

    def _end(self, cluster: RunningCluster, logs: Path | None, keep: bool) -> None:
        try:
            if logs:
                cluster.export_logs(logs)
        except (KubematrixError, OSError) as error:
            self.problems.append(f"the logs of {cluster.access.name} could not be saved: {error}")
        try:
            if keep:
                cluster.keep()
                self.kept.append(cluster.access)
            else:
                cluster.stop()
        except Exception as error:
            self.problems.append(f"{cluster.access.name} did not stop cleanly: {error}")

    def _run(self, work: Callable[[], None]) -> None:
        thread = threading.Thread(target=work, daemon=True)
        thread.start()
        self._threads.append(thread)
