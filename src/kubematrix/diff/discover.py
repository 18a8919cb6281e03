"""Takes snapshots: starts an API server for each side, and runs the probes on it."""

import threading
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from kubematrix.backends.base import RunningCluster
from kubematrix.backends.pool import Lease, Pool
from kubematrix.diff.model import Snapshot
from kubematrix.diff.probes import defaults, flags, metrics, rbac, resources, schemas
from kubematrix.diff.probes.scan import Scan
from kubematrix.diff.sources import Live
from kubematrix.model.errors import KubematrixError
from kubematrix.model.spec import Setup, Spec
from kubematrix.model.versions import Version


@dataclass
class _Found:
    snapshot: Snapshot
    minor: Version
    helps: dict[str, str]
    problems: list[str]
    apiserver: Path | None = None


def discover(sources: Sequence[Live], setup: Setup, *, together: bool = True) -> None:
    """As in 0.1.0, with a pool of its own."""
    with Pool(limit=len(sources) if together else 1) as pool:
        take_snapshots(sources, setup, pool)


def take_snapshots(sources: Sequence[Live], setup: Setup, pool: Pool) -> None:
    """Gives each source's side its snapshot."""

    def snapshot(lease: Lease) -> _Found:
        found = _scan(lease.cluster, pool.cancelled)
        lease.failed = bool(found.problems)
        return found

    specs = [Spec(release=source.side.version, nodes=0, controllers=False, setup=setup) for source in sources]
    futures = pool.map(snapshot, [(source.backend, spec) for source, spec in zip(sources, specs, strict=True)])
    for future in as_completed(futures):  # so that the first error ends it
        future.result()
    found = [future.result() for future in futures]
    if len(found) == 2:
        _add_idle_metrics(*found)
    for source, one in zip(sources, found, strict=True):
        source.side.snapshot = one.snapshot
        source.side.problems += one.problems
    sources[-1].side.problems += pool.problems


def _scan(cluster: RunningCluster, cancelled: threading.Event) -> _Found:
    scan = Scan(cluster, cancelled)
    with ThreadPoolExecutor() as threads:
        others = [threads.submit(probe, scan) for probe in (schemas.probe_fields, flags.probe, defaults.probe)]
        resources.probe(scan)
        rbac.probe(scan)
        schemas.probe_values(scan)
        for other in others:
            other.result()
    helps = metrics.probe(scan)  # last, when the most have been used
    found = _Found(scan.finish(), cluster.access.spec.version.line, helps, sorted(set(scan.problems)))
    cluster.check_health()  # what a broken cluster refused is no gap
    with suppress(KubematrixError):
        found.apiserver = cluster.program("kube-apiserver")
    return found


def _add_idle_metrics(first: _Found, second: _Found) -> None:
    for own, other in ((first, second), (second, first)):
        if own.apiserver and own.helps:
            for name in metrics.idle_metrics(own.apiserver, own.helps, other.helps):
                aspects = other.snapshot.facts["metrics"][name]
                # A deprecated metric stays in the program for a while after a later minor has hidden it.
                if not ("deprecated since" in aspects and own.minor > other.minor):
                    own.snapshot.facts["metrics"][name] = aspects
            own.snapshot.metrics_checked = True
