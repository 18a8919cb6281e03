"""Takes snapshots: starts an API server for each side, and runs the probes on it."""

import queue
import threading
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from kubematrix import backends
from kubematrix.backends.base import RunningCluster
from kubematrix.backends.pool import Pool, Started
from kubematrix.diff.model import Snapshot
from kubematrix.diff.probes import defaults, flags, metrics, rbac, resources, schemas
from kubematrix.diff.probes.survey import Survey
from kubematrix.diff.sources import Live
from kubematrix.model.errors import ClusterError, KubematrixError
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
    """Gives each source's side its snapshot."""
    batches = [sources] if together else [[source] for source in sources]
    found = [one for batch in batches for one in _survey_all(batch, setup)]
    if len(found) == 2:
        _add_idle_metrics(*found)
    for source, one in zip(sources, found, strict=True):
        source.side.snapshot = one.snapshot
        source.side.problems += one.problems


def _survey_all(sources: Sequence[Live], setup: Setup) -> list[_Found]:
    pools = [Pool(source.backend) for source in sources]  # one each, as two sides may have the same spec
    answers: queue.SimpleQueue[tuple[int, _Found | Exception]] = queue.SimpleQueue()

    def survey(index: int, started: Started) -> None:
        try:
            if not started.access:
                raise ClusterError(started.error)
            answers.put((index, _survey(backends.attach(started.access), sources[index].backend.cancelled)))
        except Exception as error:
            answers.put((index, error))
        pools[index].stop(started.key, logs=None, keep=False)

    found = {}
    try:
        for index, (source, pool) in enumerate(zip(sources, pools, strict=True)):
            spec = Spec(release=source.side.version, nodes=0, controllers=False, setup=setup)
            pool.start(spec, partial(survey, index))
        for _ in sources:
            index, answer = answers.get()
            if isinstance(answer, Exception):
                raise answer
            found[index] = answer
    finally:
        # All at once, as each close waits for what is under way.
        for source in sources:
            source.backend.cancelled.set()
        for source, pool in zip(sources, pools, strict=True):
            pool.close()
            source.side.problems += pool.problems
    return [found[index] for index in sorted(found)]


def _survey(cluster: RunningCluster, cancelled: threading.Event) -> _Found:
    survey = Survey(cluster, cancelled)
    with ThreadPoolExecutor() as threads:
        others = [threads.submit(probe, survey) for probe in (schemas.probe_fields, flags.probe, defaults.probe)]
        resources.probe(survey)
        rbac.probe(survey)
        schemas.probe_values(survey)
        for other in others:
            other.result()
    helps = metrics.probe(survey)  # last, when the most have been used
    found = _Found(survey.finish(), cluster.access.spec.version.line, helps, sorted(set(survey.problems)))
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
