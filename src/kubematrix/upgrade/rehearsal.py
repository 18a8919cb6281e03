"""Takes a cluster through its releases, a part at a time, and looks at it after each step."""

import time
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path
from typing import cast

import msgspec

from kubematrix.backends import base
from kubematrix.backends.native import NativeBackend
from kubematrix.backends.native.cluster import NativeCluster
from kubematrix.backends.native.layout import Node, nodes_of
from kubematrix.backends.pool import Pool
from kubematrix.client.api import NoAnswer
from kubematrix.client.discovery import Resource
from kubematrix.client.health import on_server_faults
from kubematrix.client.reply import ApiError, dig
from kubematrix.client.waiting import WaitExpired, poll
from kubematrix.manifests import Manifest
from kubematrix.model.errors import ClusterError, InputError, KubematrixError, Unavailable
from kubematrix.model.spec import Setup, Spec
from kubematrix.model.versions import Version
from kubematrix.testing.machines import Machine
from kubematrix.upgrade import canary, snapshot, traffic, workloads
from kubematrix.upgrade.comparison import compare
from kubematrix.upgrade.drain import Drained, cordon, drain
from kubematrix.upgrade.findings import CONTROL_PLANE, Finding, Report, Step
from kubematrix.upgrade.settling import settle

_SERVICES = Resource("v1", "Service", "services", True)
_ENDING_SECONDS = 2


@dataclass(frozen=True, kw_only=True)
class Options:
    manifests: list[Manifest] | None = None
    """None for the bundled workloads."""
    stand_in_images: bool = False
    image_archives: list[Path] = field(default_factory=list)
    nodes: int = 2
    drain: bool = True
    setup: Setup = field(default_factory=Setup)
    seconds: float = 180
    """The deadline of each wait."""


def rehearse(
    backend: NativeBackend,
    releases: list[Version],
    options: Options,
    progress: Callable[[str], None] = lambda _: None,
    pool: Pool | None = None,
) -> Report:
    """Raises if the first release doesn't come to rest. What goes wrong after that is in the report."""
    if options.manifests is None:
        load = workloads.Workloads(workloads.bundled("workloads.yaml", releases[0]))
    else:
        load = workloads.from_manifests(options.manifests, options.image_archives, options.stand_in_images)
    if obstacle := backend.lacks().get("node"):
        raise Unavailable(f"a rehearsal runs on native nodes, and {obstacle.partition('. ')[0]}.")
    specs = [Spec(release=str(release), nodes=options.nodes, setup=options.setup) for release in releases]
    for spec in specs:
        if options.setup.gates:
            backend.check_gates(spec.version, options.setup.gates)
        backend.prepare(spec)
    with nullcontext(pool) if pool else Pool() as holder:
        with holder.lease(backend, specs[0]) as lease:
            cluster = cast(NativeCluster, lease.cluster)
            progress(f"{releases[0]} is up, with KUBECONFIG={cluster.access.kubeconfig}")
            report = _Rehearsal(cluster, load, options, progress).run(specs)
            lease.failed = not report.quiet
        report.notes += holder.problems
    return report


class _Rehearsal:
    def __init__(
        self, cluster: NativeCluster, load: workloads.Workloads, options: Options, progress: Callable[[str], None]
    ) -> None:
        self._cluster, self._load, self._options, self._progress = cluster, load, options, progress
        self._api, self._watchdog = cluster.api.quiet, cluster.sandbox.check_processes
        on_server_faults(self._api, cluster.check_health)
        self._nodes = nodes_of(cluster.access.spec)
        self._machine = Machine(base.CONTROL_PLANE, cluster.access.machines[base.CONTROL_PLANE])
        self._targets: list[traffic.Target] = []
        self._last = snapshot.Snapshot()
        self._unsettled: dict[str, str] = {}

    def run(self, specs: list[Spec]) -> Report:
        try:
            self._populate(specs[0].version)
        except (ApiError, NoAnswer, WaitExpired) as error:
            cause = self._cluster.cause_of(error)
            raise ClusterError(f"{specs[0].release} broke before any upgrade: {cause}") from None
        report = Report(
            route=[spec.release for spec in specs],
            objects=len(self._load.items),
            stand_in_images=self._load.stand_in_images,
            notes=self._load.notes,
        )
        for old, new in pairwise(specs):
            for node in (None, *self._nodes):
                step = Step(part=node.name if node else CONTROL_PLANE, old=old.release, new=new.release)
                report.steps.append(step)
                self._progress(f"upgrading {node.name if node else 'the control plane'} to {new.release}")
                try:
                    self._take(step, new, node)
                except (KubematrixError, OSError, ApiError, WaitExpired) as error:
                    report.error = f"upgrading {step.part} to {new.release}: {self._cluster.cause_of(error)}"
                    return report
        report.quiet = not report.disruptions()
        return report

    def _populate(self, version: Version) -> None:
        for archive in self._options.image_archives:
            self._cluster.load_image(archive)
        workloads.apply(self._api, workloads.bundled("probe.yaml", version, namespace=canary.NAMESPACE))
        workloads.apply(self._api, self._load.items)
        if obstacles := settle(self._api, self._options.seconds, self._watchdog):
            causes = "".join(f"\n  {name}: {why}" for name, why in obstacles.items())
            raise InputError(
                f"these don't settle on {version} within {self._options.seconds:g} s, before any upgrade. "
                f"Fix them, or raise --nodes or --wait-timeout:{causes}"
            )
        self._await_components(version, [])
        self._choose_targets()
        self._last = snapshot.take(self._api, self._load.items)
        self._load.notes += self._last.blind_spots()

    def _choose_targets(self) -> None:
        skipped = []
        services = snapshot.everything(self._api, _SERVICES)
        for service in sorted(services, key=lambda service: service["metadata"]["namespace"] != canary.NAMESPACE):
            ours = service["metadata"]["namespace"] == canary.NAMESPACE
            if not (target := traffic.Target.of(service, speaks_http=ours)):
                continue
            if ours or (len(self._targets) < traffic.MOST_SERVICES and not target.failure(self._machine)):
                self._targets.append(target)
            else:
                skipped.append(target.service)
        if skipped:
            self._load.notes.append(
                f"These Services were not probed, as they took no connection at the start or "
                f"{traffic.MOST_SERVICES} others came first: {', '.join(skipped)}"
            )

    def _take(self, step: Step, spec: Spec, node: Node | None) -> None:
        began, drained = time.monotonic(), Drained()
        with traffic.requests_to(self._targets, self._machine) as step.requests:
            if node:
                drained = self._upgrade_node(spec, node)
            else:
                self._upgrade_control_plane(msgspec.structs.replace(spec, node_release=step.old))
            obstacles = settle(self._api, self._options.seconds, self._watchdog)
        now = snapshot.take(self._api, self._load.items)
        self._watchdog()  # or what a dying component failed to answer would be blamed on the upgrade
        step.findings = [
            *compare(self._last, now, set(drained.pods)),
            *(Finding("unsettled", name, why) for name, why in obstacles.items() if name not in self._unsettled),
            *drained.findings,
            *(lost for count in step.requests for lost in count.loss()),
        ]
        step.drained = sorted("{namespace}/{name}".format(**pod["metadata"]) for pod in drained.pods.values())
        step.seconds = round(time.monotonic() - began, 1)
        self._last, self._unsettled = now, obstacles

    def _upgrade_control_plane(self, spec: Spec) -> None:
        startup = self._cluster.startup(spec)
        self._end("apiserver")  # first, as no other component may be newer than it
        startup.apiserver()
        self._api.close()
        startup.wait_for_apiserver()
        if (found := self._api.version()) != spec.version:
            raise ClusterError(f"the API server reports {found}")
        self._end("controller-manager", "scheduler")
        startup.controllers()
        self._await_components(spec.version, self._nodes)

    def _upgrade_node(self, spec: Spec, node: Node) -> Drained:
        startup, seconds = self._cluster.startup(spec), self._options.seconds
        drained = drain(self._api, node.name, seconds, self._watchdog) if self._options.drain else Drained()
        self._end(f"kubelet-{node.name}", f"proxy-{node.name}")
        startup.node_components(node)
        poll(
            f"{node.name} to report {spec.release}",
            lambda: dig(self._api.get(f"/api/v1/nodes/{node.name}").body, "status.nodeInfo.kubeletVersion"),
            lambda reported: reported and Version.parse(reported) == spec.version,
            seconds=seconds,
            watchdog=self._watchdog,
        )
        startup.wait_for_node(node)
        cordon(self._api, node.name, False)
        self._bring_back(drained)
        self._await_components(spec.version, [node])
        return drained

    def _bring_back(self, drained: Drained) -> None:
        evicted = {snapshot.title_of("Pod", pod) for pod in drained.pods.values()}
        orphans = [item for item in self._load.items if item.title in evicted]
        workloads.apply(self._api, orphans)
        for item in orphans:
            note = f"{item.title} has no controller. A real drain deletes it for good; we made it again."
            if note not in self._load.notes:
                self._load.notes.append(note)

    def _await_components(self, version: Version, nodes: list[Node]) -> None:
        names = [node.name for node in nodes]
        canary.await_components(self._api, version, names, self._machine, self._options.seconds, self._watchdog)

    def _end(self, *components: str) -> None:
        for name in components:
            self._cluster.sandbox.ask("end", name=name, seconds=_ENDING_SECONDS)
