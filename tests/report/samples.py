"""Made-up results, for testing the views."""

import json
import random

from kubematrix.model.behaviours import Behaviour, Timeline
from kubematrix.model.results import FORMAT, ClusterRecord, Column, Evidence, Result, Results
from kubematrix.model.versions import Version
from kubematrix.report import store

AREAS = ("api", "auth", "config", "networking", "node", "scheduling", "storage", "workloads")


def cell(behaviour, version, word, backend="native", **fields):
    """`word` is present, absent, or an outcome other than pass."""
    passed = word in ("present", "absent")
    usual = {
        "outcome": "pass" if passed else word,
        "expected": word if passed else "present",
        "observed": word if passed else "absent" if word == "fail" else None,
        "reason": None if passed else f"the reason for {word}",
    }
    return Result(behaviour=behaviour, version=version, backend=backend, **usual | fields)


def run_of(table, *, backend="native", day=1, **fields):
    """`table` holds a word for each behaviour, by version."""
    usual = {
        "format": FORMAT,
        "complete": True,
        "started": f"2026-03-{day:02}T02:00:00+00:00",
        "columns": [Column(version=version, requested=version, backend=backend) for version in table],
        "behaviours": [Behaviour(id=id) for id in sorted({id for words in table.values() for id in words})],
        "clusters": [],
        "results": [cell(id, v, word, backend) for v, words in table.items() for id, word in words.items()],
    }
    return Results(**usual | fields)


def save(results, folder):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "results.json").write_bytes(store.encode(results))
    return folder


def large(behaviours, versions, seed=0):
    """A passing run with about 8 KB of evidence in each cell, with as many unique ids in it as real evidence has."""
    chance = random.Random(seed)
    results = run_of({f"1.{17 + number}.3": {} for number in range(versions)}, seconds=30.0 * versions)
    for number in range(behaviours):
        first = chance.randint(15, 17 + versions)
        timeline = Timeline(gate=f"Gate{number}", alpha=f"1.{first}", default=f"1.{first + 2}", stable=f"1.{first + 5}")
        must = f"Behaviour {number} MUST do what its documentation says, on every release that has it."
        results.behaviours.append(Behaviour(id=f"{AREAS[number % 8]}/b{number}", must=must, timeline=timeline))
    for index, column in enumerate(results.columns):
        name, began = f"kubematrix-{index}", 30.0 * index
        where = {"version": column.version, "requested": column.version, "backend": "native"}
        results.clusters.append(ClusterRecord(**where, name=name, started=began, ready_seconds=5, stopped=began + 30))
        for row in results.behaviours:
            side = row.timeline.expected(Version.parse(column.version), {})
            timing = {"started": round(began + chance.uniform(5, 20), 2), "seconds": round(chance.uniform(0, 10), 2)}
            evidence = _evidence(row.id, chance)
            results.results.append(cell(row.id, column.version, side, evidence=evidence, cluster=name, **timing))
    return results


def _evidence(behaviour, chance):
    namespace = f"kubematrix-{chance.randbytes(4).hex()}"
    entries = []
    for step in range(5):
        own = random.Random(f"{behaviour}{step}")
        spec = {f"field{own.randrange(300)}": f"{own.choice(AREAS)}-{own.randrange(99)}" for _ in range(20)}
        metadata = {
            "namespace": namespace,
            "uid": chance.randbytes(16).hex(),
            "resourceVersion": str(chance.randrange(9999)),
            "creationTimestamp": f"2026-03-01T02:{chance.randrange(60):02}:{chance.randrange(60):02}Z",
        }
        reply = {"kind": "Pod", "metadata": metadata, "spec": spec, "status": dict(list(spec.items())[:12])}
        title = f"POST /api/v1/namespaces/{namespace}/pods -> 201"
        at = round(chance.uniform(step, step + 1), 2)
        entries.append(Evidence(kind="request", title=title, at=at, sent=json.dumps(spec), detail=json.dumps(reply)))
    return entries
