"""Made-up results, for testing the views."""

import itertools
import json
import random

from kubematrix.model.affects import ApiVersion
from kubematrix.model.behaviours import Behaviour, Timeline
from kubematrix.model.coverage import Figure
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


def story():
    """A run of three releases, with a row for each thing that the views must tell apart."""
    table = {
        "api/old-removed": ("absent", "absent", "present"),
        "api/stricter": ("absent", "present", "present"),
        "api/withdrawn": ("present", "present", "absent"),
        "components/gates-retired-1-34": ("absent", "absent", "present"),
        "core/dns-config": ("present", "present", "fail"),
        "core/dns-services": ("present", "present", "fail"),
        "node/sleep": ("absent", "absent", "present"),
        "node/swap": ("absent", "error", "not-run"),
        "regressions/fixed": ("known", "known", "present"),
        "regressions/overflow": ("absent", "known", "known"),
        "shop.py::test_order": ("present", "present", "present"),
    }
    versions = ("1.32.3", "1.33.4", "1.34.3")
    results = run_of({version: {id: words[n] for id, words in table.items()} for n, version in enumerate(versions)})
    breaking = {"breaking": True, "timeline": Timeline(default="1.34")}
    fields = {
        "api/old-removed": breaking | {"remedy": "Use new/v1.", "affects": (ApiVersion("old/v1beta1", ("Gadget",)),)},
        "api/stricter": breaking | {"timeline": Timeline(default="1.33"), "remedy": "Quote the name."},
        "api/withdrawn": {"timeline": Timeline(until="1.34")},
        "components/gates-retired-1-34": breaking,
        "core/dns-config": {"uses": ("dns",)},
        "core/dns-services": {"uses": ("dns",), "must": "A Service's `name` MUST resolve."},
        "node/sleep": {
            "timeline": Timeline(gate="PodSleep", alpha="1.33", default="1.34", also_gates=("ZeroNaps",)),
            "links": ("https://kep.k8s.io/3960", "https://kubernetes.io/docs/concepts/containers/lifecycle-hooks/"),
            "tags": ("shutdown",),
        },
        "node/swap": breaking | {"remedy": "Set swapBehavior."},
        "regressions/overflow": {"timeline": Timeline(default="1.33")},
        "shop.py::test_order": {"test": "shop.py::test_order"},
    }
    results.behaviours = [Behaviour(id=id, **fields.get(id, {})) for id in table]
    results.coverage = [Figure(before="1.33", after="1.34", covered=30, unobservable=1, missing=2)]
    where = {"version": "1.34.3", "requested": "1.34", "backend": "native"}
    results.clusters = [ClusterRecord(**where, name="kubematrix-c", ready_seconds=4, logs="logs/kubematrix-c")]
    results.seconds = 20
    cells = {(one.behaviour, one.version): one for one in results.results}
    cells["node/swap", "1.34.3"].reason = "needs a node with swap: this host has none."
    for version in versions[1:]:
        cells["regressions/overflow", version].reason = "An offset overflows. (https://example.invalid/1) Seen: too far"
    cells["core/dns-config", "1.34.3"].observed = None
    failure = cells["core/dns-services", "1.34.3"]
    failure.cluster, failure.seconds, failure.observed = "kubematrix-c", 3, None
    failure.reason = "assert 'NXDOMAIN' == '10.96.0.7'\n  - 10.96.0.7\n  + NXDOMAIN"
    failure.evidence = [
        Evidence(kind="request", title="POST /pods", sent='{"a": [9007199254740993]}', warnings=["going away"]),
        Evidence(kind="log", title="the log of kubelet", detail="E0301 no resolver"),
    ]
    return results


def every_step():
    """Two releases, with a row for each pair of cells that there can be, and for each sort of behaviour."""
    sightings = [("pass", "present"), ("pass", "absent"), ("not-run", None), ("error", None), None]
    sightings += [(outcome, side) for outcome in ("fail", "known") for side in ("present", "absent", None)]
    results = run_of({"1.33.4": {}, "1.34.3": {}})
    for prefix, breaking in (("a/plain", False), ("a/strict", True), ("components/gates-retired", True)):
        for number, pair in enumerate(itertools.product(sightings, repeat=2)):
            if any(pair):
                results.behaviours.append(Behaviour(id=f"{prefix}-{number}", breaking=breaking))
            for column, sighting in zip(results.columns, pair, strict=True):
                if sighting:
                    fields = {"outcome": sighting[0], "observed": sighting[1]}
                    results.results.append(cell(f"{prefix}-{number}", column.version, "present", **fields))
    return results
