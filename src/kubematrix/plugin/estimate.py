"""About how long a run will take, so that nobody starts an hour's by surprise."""

import math

from kubematrix.backends.concurrency import cores
from kubematrix.plugin.jobs import Job

# Processor seconds, from runs of the whole catalogue. That of kind is a rough guess.
_OF_A_CELL = 1.0
_OF_A_START = {"native": 7.0, "kind": 45.0}
_WORTH_SAYING = 120


def forecast(jobs: list[Job], *, serial: bool) -> str | None:
    running = [job for job in jobs if job.spec]
    starts = sum({job.spec.key: _OF_A_START.get(job.column.backend, 0) for job in running if job.spec}.values())
    declared = [job.seconds for job in running]
    busy = (starts + _OF_A_CELL * len(running)) / cores()
    seconds = max(busy, sum(declared) / 2 if serial else max(declared, default=0))
    if seconds < _WORTH_SAYING:
        return None
    return (
        f"{len(running)} tests will take about {math.ceil(seconds / 60)} minutes. "
        "To run fewer: --k8s-changed A..B, --k8s-tag breaking, or --k8s-shard 1/3."
    )
