"""The `namespace` fixture: a namespace of the test's own, and the pods in it."""

import math
import re
import shlex
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Any

from kubematrix.client import streams
from kubematrix.client.reply import Object, condition, dig, has_condition
from kubematrix.client.streams import Output
from kubematrix.client.waiting import WaitExpired
from kubematrix.model.deadlines import scaled
from kubematrix.model.errors import ClusterError, InputError, NotRun, unknown_choice
from kubematrix.model.needs import unmet
from kubematrix.testing.host_service import HostService
from kubematrix.testing.objects import WAIT_SECONDS, Context, Objects
from kubematrix.testing.rollouts import is_rolled_out
from kubematrix.testing.templates import merged

_WORKLOADS = ("Deployment", "StatefulSet", "DaemonSet")
_HOPELESS = {"ErrImagePull", "ImagePullBackOff", "ErrImageNeverPull", "InvalidImageName"}
_LATE = re.compile(r"timed out|[Dd]eadline ?[Ee]xceeded|[Tt]imeout|no relationship found")
_STARTING = {None, "ContainerCreating", "PodInitializing"}


class Namespace(Objects):
    def __init__(self, context: Context, name: str) -> None:
        super().__init__(context, name)
        self.name = name

    def pod(
        self,
        name: str,
        script: str | None = None,
        *,
        labels: dict[str, str] | None = None,
        container: Object | None = None,
        **spec: Any,
    ) -> Object:
        """The manifest of a busybox pod that passes the `restricted` level. Nothing is created.

        Its container "main" runs `script`, or idles until SIGTERM. `container` and `spec` are merged in.
        """
        pod = self.render("pod.yaml", name=name, script=script, labels=labels or {})
        pod["spec"]["containers"] = [merged(pod["spec"]["containers"][0], container or {})]
        return merged(pod, {"spec": spec})

    def web_pod(self, name: str, **options: Any) -> Object:
        """As `pod`, for a pod that answers HTTP on port 8080 with its own name."""
        script = (
            f"echo {shlex.quote(name)} > /tmp/index.html; httpd -p 8080 -h /tmp; trap exit TERM; sleep 86400 & wait"
        )
        return self.pod(name, script, **options)

    def start(self, pod: Object, *, judged: bool = False) -> Object:
        """Creates a pod, and waits until it is ready."""
        return self.wait_ready(self.create(pod)["metadata"]["name"], judged=judged)

    def wait_ready(self, pod: str, *, seconds: float = WAIT_SECONDS, judged: bool = False) -> Object:
        """A pod that is merely late gives `error`, unless its start is `judged`. One that is failing gives `fail`."""

        def ready(found: Object) -> bool:
            self._check_image(found)
            phase = dig(found, "status.phase")
            assert phase not in ("Succeeded", "Failed"), f"the pod {pod} ended before it was ready: {found['status']}"
            return has_condition(found, "Ready")

        with self._on_pods(judged, pod):
            return self.wait("Pod", pod, ready, "to be ready", seconds=seconds)

    def wait_rollout(self, kind: str, name: str, *, seconds: float = WAIT_SECONDS, judged: bool = False) -> Object:
        """Waits until every pod of a Deployment, a StatefulSet or a DaemonSet is up to date and ready."""
        if kind.rpartition("/")[2] not in _WORKLOADS:
            raise unknown_choice("workload kind", kind, _WORKLOADS)
        with self._on_pods(judged):
            return self.wait(kind, name, is_rolled_out, "to be rolled out", seconds=seconds)

    def ready_pod(self, kind: str, name: str, *, seconds: float = WAIT_SECONDS, judged: bool = False) -> str:
        """The name of a ready pod of a Service or a workload, for `logs`, `exec` and `port_forward`."""
        selector = dig(self.wait(kind, name, seconds=seconds), "spec.selector", {})
        labels = selector.get("matchLabels", selector)
        if not labels or "matchExpressions" in labels:
            raise InputError(f"{kind} {name} selects no pods by plain labels. Find its pod with namespace.list.")

        def ready(pods: list[Object]) -> list[str]:
            staying = (pod for pod in pods if not dig(pod, "metadata.deletionTimestamp"))
            return [pod["metadata"]["name"] for pod in staying if has_condition(pod, "Ready")]

        with self._on_pods(judged):
            pods = self.until(
                f"a ready pod of {kind} {name}", lambda: self.list("Pod", labels=labels), ready, seconds=seconds
            )
        return ready(pods)[0]

    def wait_ended(self, pod: str, *, seconds: float = WAIT_SECONDS, judged: bool = False) -> Object:
        """Waits until the pod's container has ended, well or not."""

        def ended(found: Object) -> bool:
            self._check_image(found)
            statuses = dig(found, "status.containerStatuses", [])
            stopped = bool(statuses) and all(dig(status, "state.terminated") for status in statuses)
            return stopped or dig(found, "status.phase") in ("Succeeded", "Failed")

        with self._on_pods(judged, pod):
            return self.wait("Pod", pod, ended, "to end", seconds=seconds)

    def output_of(self, pod: str, *, judged: bool = False) -> str:
        """What a pod printed, once it has ended with status 0."""
        ended = self.wait_ended(pod, judged=judged)
        output = self.logs(pod)
        code = dig(ended, "status.containerStatuses[0].state.terminated.exitCode")
        assert code == 0, f"the pod {pod} ended with status {code}: {output}"
        return output

    def logs(self, pod: str, *, container: str | None = None, previous: bool = False) -> str:
        params = {"container": container, "previous": "true" if previous else None}
        reply = self.api.get(self.path("Pod", pod, "log"), params=params)
        reply.require()
        self._context.witness.saw_effect = True
        return reply.text

    def exec(
        self, pod: str, command: str | Sequence[str], *, container: str | None = None, seconds: float = 60
    ) -> Output:
        """Runs a command in a pod: a list as it is, a string by sh. Any exit status is returned."""
        words = ["sh", "-c", command] if isinstance(command, str) else list(command)
        output = streams.execute(self.api, self.path("Pod", pod), words, container, seconds)
        self._context.witness.saw_effect = True
        self.api.note("command", f"in {pod}: {shlex.join(words)} -> {output.status}", output.stdout + output.stderr)
        return output

    def fetch(self, pod: str, url: str) -> Output:
        """One HTTP request from inside a busybox pod."""
        return self.exec(pod, ["timeout", str(math.ceil(scaled(2))), "wget", "-q", "-O-", url])

    def port_forward(self, pod: str, port: int) -> AbstractContextManager[int]:
        """Within `with`, the port that it yields on 127.0.0.1 leads to this port of the pod."""
        self._context.witness.saw_effect = True
        return streams.forward(self.api, self.path("Pod", pod), port)

    def forward_service(
        self, name: str, port: int | str | None = None, *, seconds: float = WAIT_SECONDS
    ) -> AbstractContextManager[int]:
        """Within `with`, the port that it yields on 127.0.0.1 leads to the Service's own address, once that answers."""
        from kubematrix.testing import bridges

        address = bridges.service_address(self.wait("v1/Service", name, seconds=seconds), port)
        return bridges.forward(self._context, self, f"the Service {name}", address, seconds)

    def forward_node_port(
        self, name: str, port: int | str | None = None, *, node: str | None = None, seconds: float = WAIT_SECONDS
    ) -> AbstractContextManager[int]:
        """As `forward_service`, to the node port that belongs to the Service's `port`, on this node or the first."""
        from kubematrix.testing import bridges

        address = bridges.node_address(self._context, self.wait("v1/Service", name, seconds=seconds), port, node)
        return bridges.forward(self._context, self, f"the node port of the Service {name}", address, seconds)

    def host_service(
        self,
        name: str,
        port: int | None = None,
        *,
        service_port: int = 443,
        folder: str | Path | None = None,
        hosts: Sequence[str] = (),
    ) -> HostService:
        """A Service that leads to `port` of this host's loopback, or to a free one, until the test ends.

        A certificate for the Service's names, and for `hosts`, is written into `folder` or a temporary one.
        """
        from kubematrix.testing import bridges

        return bridges.host_service(self._context, self, name, port, service_port, folder, hosts)

    def install_chart(
        self,
        chart: str | Path,
        *values: Mapping[str, Any] | str | Path,
        name: str | None = None,
        flags: Sequence[str] = (),
        wait: bool = True,
        seconds: float = WAIT_SECONDS,
    ) -> str:
        """Installs or upgrades a Helm chart, with values from dicts and files, and returns the release's name.

        `flags` are further ones of `helm upgrade`, as "--version=1.2.3". A new release ends with the test.
        """
        from kubematrix.testing import charts

        if reason := unmet(["cluster-changes"], self._context.running.access.lacks, 0):  # we can't see what it makes
            raise NotRun(reason)
        beside = self._beside_test(chart)
        source = str(beside.absolute() if beside.exists() else chart)
        name = name or charts.release_name(source)
        layers = [self._beside_test(one) if isinstance(one, str | Path) else one for one in values]
        with self._on_pods(False):
            charts.install(self._context, self.name, name, source, layers, [*["--wait"] * wait, *flags], seconds)
        return name

    @contextmanager
    def _on_pods(self, judged: bool, name: str | None = None) -> Iterator[None]:
        """Around a wait for the pod of this name, or for any here."""
        try:
            yield
        except WaitExpired as error:
            pods = self.list("Pod", fields={"metadata.name": name} if name else None)
            error.judged = judged or _has_complaint(self.events(name), pods) or not pods or any(map(_is_failing, pods))
            raise
        self._context.witness.saw_effect = True

    def _check_image(self, pod: Object) -> None:
        for status in dig(pod, "status.containerStatuses", []):
            if dig(status, "state.waiting.reason") in _HOPELESS:
                raise ClusterError(
                    f"the cluster can't pull {status['image']}: {dig(status, 'state.waiting.message')}. "
                    "Load it with cluster.load_image, or name a busybox that it can pull with --k8s-image."
                )

    def __repr__(self) -> str:
        return f"<Namespace {self.name}>"


def _has_complaint(events: list[Object], pods: list[Object]) -> bool:
    """Whether a warning still stands: it is its object's latest event, and that is no pod which is ready or gone."""
    unready = {pod["metadata"]["name"] for pod in pods if not has_condition(pod, "Ready")}
    in_order = sorted(events, key=lambda event: event.get("lastTimestamp") or event.get("eventTime") or "")
    latest = {(dig(event, "involvedObject.kind"), dig(event, "involvedObject.name")): event for event in in_order}
    return any(
        event.get("type") == "Warning"
        and event.get("reason") != "FailedScheduling"  # the pod's own condition says whether that still holds
        and not _LATE.search(event.get("message", ""))
        for (kind, name), event in latest.items()
        if kind != "Pod" or name in unready
    )


def _is_failing(pod: Object) -> bool:
    """The cluster has said why the pod doesn't run, or runs it and finds it unready. Then time is not what it lacks."""
    statuses = [*dig(pod, "status.initContainerStatuses", []), *dig(pod, "status.containerStatuses", [])]
    return (
        condition(pod, "PodScheduled").get("status") == "False"
        or any(
            status.get("restartCount") or dig(status, "state.waiting.reason") not in _STARTING for status in statuses
        )
        or (dig(pod, "status.phase") == "Running" and not has_condition(pod, "Ready"))
    )
