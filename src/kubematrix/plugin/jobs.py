"""A job is one behaviour on one version, with the cluster that it needs."""

from collections import defaultdict

import msgspec

from kubematrix.catalogue.marker import Declaration
from kubematrix.model.behaviours import Behaviour, Side
from kubematrix.model.known import KnownFailure
from kubematrix.model.needs import NEEDS, nodes_for, unmet
from kubematrix.model.results import Column, Outcome, Result
from kubematrix.model.spec import Setup, Spec
from kubematrix.model.versions import Version


class Job(msgspec.Struct, kw_only=True):
    nodeid: str
    behaviour: Behaviour
    column: Column
    expected: Side
    expected_of_api: Side | None = None
    """What the control plane alone should show. Under older nodes it can differ from `expected`."""
    spec: Spec | None
    """None when it is known beforehand that the test can't run. `obstacle` says why."""
    obstacle: str | None = None
    alone: bool = False
    apart: bool = False
    scoped: bool = False
    """It uses `module_cluster` or `session_cluster`."""
    seconds: float = 0.0
    leaves_namespaces: bool = False
    """Its idle namespaces go with the cluster."""
    known: tuple[KnownFailure, ...] = ()
    """Those in its own marker."""
    position: int = 0
    """Among the tests as they were collected."""
    fingerprint: str = ""
    """In a shard: of all the behaviours from which that was cut."""

    @property
    def users_file(self) -> str | None:
        return self.nodeid.partition("::")[0] if self.behaviour.test else None

    def result(self, outcome: Outcome, reason: str | None, observed: Side | None = None) -> Result:
        return Result(
            behaviour=self.behaviour.id,
            version=self.column.version,
            backend=self.column.backend,
            outcome=outcome,
            expected=self.expected,
            observed=observed,
            reason=reason,
        )


def make_job(nodeid: str, declared: Declaration, column: Column, users_setup: Setup, lacks: dict[str, str]) -> Job:
    version = Version.parse(column.version)
    own_setup = declared.setup_for(version)
    if "long-waits" in declared.behaviour.needs and "flags" in lacks:  # its setup only shortens the wait
        own_setup = Setup()
    if "control-plane-env" in lacks and not declared.behaviour.test:  # the one row that needs them says so
        on_nodes = {name: env for name, env in own_setup.env.items() if name in ("kubelet", "proxy")}
        own_setup = msgspec.structs.replace(own_setup, env=on_nodes)
    setup = own_setup | users_setup
    needs = [*declared.behaviour.needs, *(["flags"] if own_setup != Setup() else [])]
    obstacle = unmet(needs, lacks, nodes=len(NEEDS))
    nodes = max(nodes_for(needs), int(declared.wants_node and "node" not in lacks))
    node_version = column.on_nodes
    deciding = {"control-plane": [version], "node": [node_version], "both": [version, node_version]}[declared.follows]
    sides = {declared.behaviour.timeline.expected(release, setup.gates) for release in deciding}
    spec = Spec(
        release=column.version,
        node_release=column.node_version,
        nodes=nodes,
        setup=setup,
        sealed=column.backend == "kind" and not declared.behaviour.test,
        default_storage=column.backend != "existing" and bool(declared.behaviour.test),
    )
    return Job(
        nodeid=nodeid,
        behaviour=declared.behaviour,
        column=column,
        expected="absent" if "absent" in sides else "present",
        expected_of_api=declared.behaviour.timeline.expected(version, setup.gates),
        spec=None if obstacle else spec,
        obstacle=obstacle,
        alone=declared.alone,
        apart=declared.apart,
        seconds=0 if obstacle else declared.seconds,
        known=declared.known,
    )


def share_clusters(jobs: list[Job]) -> None:
    """Moves the jobs that need no node onto a cluster with one, where another job starts one anyway.

    Those of the core profile hold on a cluster of any size, so they all take the largest.
    """
    _join_scoped(jobs)
    sizes = defaultdict(set)
    for job in jobs:
        if job.spec and job.spec.nodes:
            sizes[msgspec.structs.replace(job.spec, nodes=0).key].add(job.spec.nodes)
    for job in jobs:
        started = sizes.get(msgspec.structs.replace(job.spec, nodes=0).key) if job.spec else None
        if job.spec and started:
            nodes = max(started) if job.behaviour.area == "core" else job.spec.nodes or min(started)
            job.spec = msgspec.structs.replace(job.spec, nodes=nodes)


def _join_scoped(jobs: list[Job]) -> None:
    """Those that share fixtures get one cluster, large enough for each, unless their setups differ."""
    alike = defaultdict(list)
    for job in jobs:
        if job.spec and job.scoped:
            alike[msgspec.structs.replace(job.spec, nodes=0).key].append(job)
    for together in alike.values():
        largest = max((job.spec for job in together if job.spec), key=lambda spec: spec.nodes)
        for job in together:
            job.spec = largest


def spare_namespaces(jobs: list[Job]) -> None:
    """For clusters that end with the run. A user's test may count on an earlier one's objects being gone."""
    with_users_tests = {job.spec.key for job in jobs if job.spec and job.behaviour.test}
    for job in jobs:
        job.leaves_namespaces = bool(job.spec and job.spec.key not in with_users_tests)
