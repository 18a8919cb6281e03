"""Starts the components in order, each as soon as what it needs is ready."""

import re
import threading
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path

from kubematrix.backends import storage
from kubematrix.backends.kernel import containerd_version
from kubematrix.backends.native.components import Components, Process
from kubematrix.backends.native.control import Sandbox
from kubematrix.backends.native.layout import Node, nodes_of
from kubematrix.binaries import images, tools
from kubematrix.client.api import Api, NoAnswer
from kubematrix.client.reply import Object, dig, has_condition
from kubematrix.client.waiting import WaitExpired, poll
from kubematrix.model.errors import ClusterError

START_SECONDS = 180
_ENDING_SECONDS = 30
_RBAC = "/apis/rbac.authorization.k8s.io/v1"
_HAS_LISTED_PODS = re.compile(r"^kubelet_pleg_relist_duration_seconds_count [1-9]", re.MULTILINE)


class Startup:
    """Each step can also be run again on its own, as an upgrade in place does."""

    def __init__(self, sandbox: Sandbox, components: Components, api: Api, cancelled: threading.Event) -> None:
        self._sandbox, self._components, self._api, self._cancelled = sandbox, components, api.quiet, cancelled
        self._spec = components.spec

    def everything(self) -> None:
        nodes = nodes_of(self._spec)
        self.spawn(self._components.etcd())
        self.apiserver()  # it takes longer to reach for etcd than etcd takes to listen
        for node in nodes:
            self._add_machine(node)
        for node in nodes:
            self._wait_for_runtime(node)
        if nodes:
            self.load_image(images.workload_archive())
        # The other nodes must not register before they have been given their ranges.
        early = nodes[:1] if self._components.kubelet_looks_for_docker else []
        for node in early:
            self.spawn(self._components.kubelet(node))
        self.wait_for_apiserver()
        if self._spec.controllers:
            self.controllers()
        if self._spec.default_storage:
            storage.create_default_class(self._api)
            if nodes:
                self.spawn(self._components.provisioner())
        if nodes:
            self._prepare_objects(nodes)
            for node in nodes:
                if node not in early:
                    self.spawn(self._components.kubelet(node))
                self.spawn(self._components.proxy(node))
            self.spawn(self._components.coredns())
        if self._spec.controllers:
            path = "/api/v1/namespaces/default/serviceaccounts/default"
            self._wait("controller-manager", "the controllers to start", lambda: self._answers(path))
        for node in nodes:
            self.wait_for_node(node)

    def spawn(self, process: Process) -> None:
        self._sandbox.ask("spawn", **asdict(process))

    def apiserver(self) -> None:
        self.spawn(self._components.apiserver())

    def controllers(self) -> None:
        self.spawn(self._components.controller_manager())
        self.spawn(self._components.scheduler())
        if "range-allocator" in self._sandbox.ask("status"):  # of the release before an upgrade
            self._sandbox.ask("end", name="range-allocator", seconds=0)
        if self._components.allocates_ranges_apart:
            self.spawn(self._components.range_allocator())

    def node_components(self, node: Node) -> None:
        """For a node whose kubelet and kube-proxy have ended. It also gets this release's containerd."""
        self._replace_runtime(node)
        self.spawn(self._components.kubelet(node))
        self.spawn(self._components.proxy(node))

    def load_image(self, archive: Path) -> None:
        for node in nodes_of(self._spec):
            self._import_image(node, archive)

    def wait_for_apiserver(self) -> None:
        self._wait("apiserver", "the API server to be ready", lambda: self._answers("/readyz"))
        self._wait("apiserver", "the default namespace", lambda: self._answers("/api/v1/namespaces/default"))

    def wait_for_node(self, node: Node) -> None:
        path = f"/api/v1/nodes/{node.name}"

        def state() -> bool | str:
            found = self._api.get(path).body
            lacks_range = found.get("kind") == "Node" and not dig(found, "spec.podCIDR")
            if lacks_range and self._components.allocates_ranges_apart and self._would_report_ready(node):
                # The allocator is still asleep, and the node's network has this range already.
                patch = {"spec": {"podCIDR": node.pod_range}}
                self._api.request("PATCH", path, patch, content_type="application/merge-patch+json")
            taints = [taint["key"] for taint in dig(found, "spec.taints", [])]
            ready = has_condition(found, "Ready") and "node.kubernetes.io/not-ready" not in taints
            return ready or f"conditions {dig(found, 'status.conditions', [])[-1:]}, taints {taints}"

        self._wait(f"kubelet-{node.name}", f"{node.name} to be ready", state)

    def _would_report_ready(self, node: Node) -> bool:
        """An old kubelet reports once when it gets its range, and then not for 10 s."""
        if self._spec.node_version.at_least("1.27"):
            return True
        if not self._api.get(f"/apis/storage.k8s.io/v1/csinodes/{node.name}").ok:
            return False
        return bool(_HAS_LISTED_PODS.search(self._api.get(f"/api/v1/nodes/{node.name}/proxy/metrics").text))

    def _add_machine(self, node: Node) -> None:
        routes = [node.pod_range, *(["default"] if node.number == 1 else [])]  # the way to Services
        links = {tools.RUNC_PREFIX: str(tools.runc().parents[1])}
        self._sandbox.ask("add_node", name=node.name, address=node.address, routes=routes, links=links)
        for name, value in self._spec.setup.sysctls.items():
            self._set_sysctl(node, name, value)
        self.spawn(self._components.containerd(node))

    def _set_sysctl(self, node: Node, name: str, value: str) -> None:
        self._run(self._components.sysctl(node, name, value), f"{name} to be set", f"{name} could not be set")

    def _replace_runtime(self, node: Node) -> None:
        found = self._api.get(f"/api/v1/nodes/{node.name}").body
        if (running := containerd_version(found)) and running[0] != self._components.runtime.major:
            process = self._components.containerd(node)
            self._sandbox.ask("end", name=process.name, seconds=_ENDING_SECONDS)  # its containers outlive it
            last_line = self._sandbox.log(process.name).rstrip().rpartition("\n")[2]
            self.spawn(process)
            self._wait_for_runtime(node, after=last_line)

    def _wait_for_runtime(self, node: Node, after: str = "") -> None:
        """`after` is the last line of an earlier containerd's, whose log this one continues."""
        name = f"containerd-{node.name}"

        def booted() -> bool:
            log = self._sandbox.log(name)
            return "successfully booted" in (log.rpartition(after)[2] if after else log)

        self._wait(name, "containerd to serve", booted)

    def _import_image(self, node: Node, archive: Path) -> None:
        self._run(self._components.image_import(node, archive), "the image to load", f"{archive} could not be loaded")

    def _run(self, task: Process, what: str, complaint: str) -> None:
        self.spawn(task)
        try:
            self._wait(task.name, what, lambda: self._sandbox.ask("status")[task.name] != "running")
            if self._sandbox.ask("status")[task.name] != 0:
                raise ClusterError(f"{complaint}.{self._sandbox.last_lines(task.name)}")
        finally:
            self._sandbox.ask("end", name=task.name, seconds=0)

    def _prepare_objects(self, nodes: list[Node]) -> None:
        name: Object = {"name": "system:coredns"}
        resources = ["endpoints", "endpointslices", "services", "pods", "namespaces"]
        rule = {"apiGroups": ["", "discovery.k8s.io"], "resources": resources, "verbs": ["list", "watch"]}
        binding = {"roleRef": {"kind": "ClusterRole", **name}, "subjects": [{"kind": "User", **name}]}
        self._create(f"{_RBAC}/clusterroles", {"metadata": name, "rules": [rule]})
        self._create(f"{_RBAC}/clusterrolebindings", {"metadata": name, **binding})
        for node in nodes[1:]:
            self._create("/api/v1/nodes", {"metadata": {"name": node.name}, "spec": {"podCIDR": node.pod_range}})

    def _create(self, path: str, body: Object) -> None:
        if not (reply := self._api.request("POST", path, body)).ok:
            raise ClusterError(f"the cluster could not be set up: {reply}")

    def _answers(self, path: str) -> bool | str:
        try:
            reply = self._api.get(path, seconds=5, obey_retry_after=False)
        except NoAnswer as error:
            return str(error)
        return reply.ok or " ".join(line for line in reply.text.splitlines() if not line.startswith("[+]"))

    def _wait(self, component: str, what: str, look: Callable[[], bool | str]) -> None:
        """`look` returns True, or what it sees instead."""

        def watchdog() -> None:
            if self._cancelled.is_set():
                raise ClusterError("the run ended while the cluster was starting")
            self._sandbox.check_processes()

        try:
            poll(
                what,
                look,
                lambda state: state is True,
                seconds=START_SECONDS,
                watchdog=watchdog,
                longest_pause=0.05,
            )
        except WaitExpired as error:
            raise ClusterError(f"{error}.{self._sandbox.last_lines(component)}") from None
        except NoAnswer:
            watchdog()
            raise
