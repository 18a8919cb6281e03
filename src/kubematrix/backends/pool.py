"""Holds the clusters of a command on one machine. Every cluster is started and ended here."""

import logging
import shlex
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from kubematrix.backends.base import Access, Backend, RunningCluster
from kubematrix.backends.cleaning import remove_abandoned
from kubematrix.backends.concurrency import most_clusters
from kubematrix.binaries import progress
from kubematrix.model.errors import ClusterError, KubematrixError
from kubematrix.model.spec import Spec

T = TypeVar("T")
_log = logging.getLogger(__name__)


class Started(msgspec.Struct, frozen=True):
    """How a start ended: with access to the cluster, or with an error."""

    key: str
    access: Access | None = None
    error: str | None = None
    seconds: float = 0.0


@dataclass
class Lease:
    cluster: RunningCluster
    failed: bool = False
    """Set it, or raise, to have the cluster's logs saved and --k8s-keep apply."""
    keep: bool = False
    """Set it to leave the cluster running in any case."""


class Pool:
    """Commands take clusters with `lease` and `map`. A run's scheduler, which places them itself, uses `start`."""

    def __init__(
        self,
        backend: Backend | None = None,
        *,
        limit: int | None = None,
        keep: bool = False,
        logs: Path | None = None,
    ) -> None:
        """`backend` is for `start`. The others are for leases: --k8s-max-clusters, --k8s-keep, and where logs go."""
        self._backend, self._limit, self._keep, self._logs = backend, limit, keep, logs
        self._clusters: dict[str, RunningCluster] = {}
        self._finished: list[threading.Event] = []
        self._lock = threading.Lock()
        self._room: threading.Semaphore | None = None
        self.cancelled = threading.Event()
        """Set when it closes. Its own starts and downloads then give up, and no other pool's."""
        self.problems: list[str] = []
        self.kept: list[Access] = []

    def __enter__(self) -> "Pool":
        for failure in remove_abandoned().failures:
            _log.warning(failure)
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
        for problem in self.problems:
            _log.warning(problem)

    @contextmanager
    def lease(self, backend: Backend, spec: Spec) -> Iterator[Lease]:
        """A cluster for the length of the block, once the limit allows one more."""
        with self._room_for(backend):
            cluster, seconds = self._start(backend, spec, key=None)
            _log.info("%s: %s cluster ready in %.1f s", spec.release, backend.name, seconds)
            lease, name = Lease(cluster), cluster.access.name
            try:
                yield lease
            except Exception:
                lease.failed = True
                raise
            finally:
                logs = self._logs / name if self._logs and lease.failed else None
                keep, ended = self._keep and lease.failed and backend.disposable, threading.Event()
                self.stop(name, logs=logs, keep=lease.keep or keep, done=ended.set)  # which Ctrl-C can't cut short
                ended.wait()
                if logs and logs.is_dir():
                    _log.info("%s: its logs are in %s", spec.release, logs)
                if keep and cluster.access in self.kept:
                    _log.info("\n".join(describe_kept([cluster.access])))

    def map(self, work: Callable[[Lease], T], targets: Sequence[tuple[Backend, Spec]]) -> list[Future[T]]:
        """Does `work` on a cluster of each target, in the background. A future is done once its cluster has gone."""

        def attempt(future: Future[T], backend: Backend, spec: Spec) -> None:
            try:
                with self.lease(backend, spec) as lease:
                    result = work(lease)
                future.set_result(result)
            except BaseException as error:
                future.set_exception(error)

        futures: list[Future[T]] = [Future() for _ in targets]
        for future, target in zip(futures, targets, strict=True):
            self._run(partial(attempt, future, *target))
        self._run(partial(self._fetch, [target for target in targets if target[1] != targets[0][1]]))
        return futures

    def prefetch(self, specs: list[Spec]) -> None:
        assert self._backend
        self._run(partial(self._fetch, [(self._backend, spec) for spec in specs]))

    def start(self, spec: Spec, done: Callable[[Started], None]) -> None:
        def start() -> None:
            assert self._backend
            try:
                cluster, seconds = self._start(self._backend, spec, spec.key)
            except KubematrixError as error:
                return done(Started(spec.key, error=str(error)))
            return done(Started(spec.key, cluster.access, seconds=seconds))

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
                broken = check and not self._is_healthy(cluster)
                self._end(cluster, check if broken else logs, keep)
            done()

        self._run(stop)

    def close(self) -> None:
        """Ends every cluster, also those that are still starting, and gives up their downloads."""
        with self._lock:
            self.cancelled.set()
            keys = list(self._clusters)
        for key in keys:
            self.stop(key, logs=None, keep=False)
        deadline = time.monotonic() + 180
        if not all(finished.wait(max(deadline - time.monotonic(), 0)) for finished in self._finished):
            self.problems.append("a cluster did not stop within 180 s. Run kubematrix clean.")

    def _room_for(self, backend: Backend) -> AbstractContextManager[Any]:
        if not backend.disposable:
            return nullcontext()
        with self._lock:
            self._room = self._room or threading.Semaphore(most_clusters(backend.name, self._limit))
        return self._room

    def _fetch(self, targets: Iterable[tuple[Backend, Spec]]) -> None:
        for backend, spec in targets:
            with suppress(KubematrixError, OSError):  # its start meets the same error, and reports it
                if not self.cancelled.is_set():
                    backend.prepare(spec)

    def _start(self, backend: Backend, spec: Spec, key: str | None) -> tuple[RunningCluster, float]:
        """The cluster, which is held by `key` or else by its name, and how long it took once all was fetched."""
        if not self.cancelled.is_set():
            try:
                backend.prepare(spec)
                began = time.monotonic()
                cluster = backend.start(spec)
            except KubematrixError:
                raise
            except Exception as error:
                raise ClusterError(f"{type(error).__name__}: {error}") from error
            with self._lock:
                if not self.cancelled.is_set():
                    self._clusters[key or cluster.access.name] = cluster
                    return cluster, time.monotonic() - began
            self._end(cluster, None, False)
        raise ClusterError("the run ended while the cluster was starting")

    def _is_healthy(self, cluster: RunningCluster) -> bool:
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
        finished = threading.Event()

        def within_scope() -> None:
            progress.scope.set(self.cancelled)
            try:
                work()
            finally:
                finished.set()

        # A daemon, as an executor's threads would be waited for at the exit.
        thread = threading.Thread(target=within_scope, daemon=True)
        self._finished.append(finished)  # first, as Ctrl-C can come while start() waits for the thread
        thread.start()


def describe_kept(clusters: Sequence[Access]) -> list[str]:
    lines = [f"kept {access.name}: export KUBECONFIG={shlex.quote(access.kubeconfig)}" for access in clusters]
    return [*lines, "End the kept clusters with: kubematrix down --all"] if lines else []
