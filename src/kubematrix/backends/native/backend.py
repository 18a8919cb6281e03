"""The native back end."""

import json
import os
import socket
import subprocess
import sys
from collections.abc import Mapping
from contextlib import ExitStack
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

from kubematrix.backends import gate_check, inotify, kernel, registry
from kubematrix.backends.base import CONTROL_PLANE, Access, Backend, RunningCluster
from kubematrix.backends.native.runtime import Runtime
from kubematrix.binaries import images, tools
from kubematrix.binaries.releases import OwnBuild, Releases, releases_for
from kubematrix.client.endpoint import Credentials
from kubematrix.files import cache_folder, cache_path, is_root
from kubematrix.model.errors import ClusterError, Unavailable
from kubematrix.model.needs import FIRST_NEEDS, HOST_NEEDS, NODE_NEEDS
from kubematrix.model.spec import Spec
from kubematrix.model.versions import Version

if TYPE_CHECKING:
    from kubematrix.backends.native.cluster import NativeCluster
    from kubematrix.backends.native.layout import Layout

_CAN_UNSHARE = "import ctypes; raise SystemExit(ctypes.CDLL(None).unshare(0x40020000))"


class NativeBackend(Backend):
    name = "native"
    reads = ("binaries",)
    examines = FIRST_NEEDS | HOST_NEEDS | {"long-waits"}

    @cached_property
    def releases(self) -> Releases:
        return releases_for(self.options.binaries, self.options.mirror)

    @cached_property
    def _obstacle(self) -> str | None:
        """Why there can be no nodes here, if so."""
        if not is_root():
            return "a native node needs root. Run as root, or use --k8s-backend kind."
        unshare = subprocess.run([sys.executable, "-I", "-S", "-c", _CAN_UNSHARE], timeout=60)
        if unshare.returncode or not os.access("/sys/fs/cgroup", os.W_OK):
            return "this root may not make namespaces and cgroups. In a container, use a privileged one."
        return None

    def preflight(self) -> None:
        if sys.platform != "linux":
            raise Unavailable("Kubernetes has server binaries for Linux only. Use --k8s-backend kind or existing.")
        if obstacle := tools.control_plane_obstacle(isolated=not self._obstacle):
            raise Unavailable(obstacle)

    def own_version(self) -> Version | None:
        return self.releases.version if isinstance(self.releases, OwnBuild) else None

    def minors(self) -> list[Version]:
        return self.releases.minors()

    def resolve(self, wanted: Version) -> Version:
        return self.releases.resolve(wanted)

    def check_gates(self, version: Version, gates: Mapping[str, bool]) -> None:
        gate_check.check_gates([str(self.releases.program(version, "kube-apiserver"))], version, gates)

    def lacks(self) -> dict[str, str]:
        if obstacle := self._obstacle or tools.node_obstacle():
            return self._unexamined() | dict.fromkeys(NODE_NEEDS, obstacle)
        no_kubeadm = {"kubeadm": "native clusters don't use kubeadm. Use --k8s-backend kind."}
        return self._unexamined() | kernel.kernel_lacks() | no_kubeadm

    def lacks_on(self, node_version: Version) -> dict[str, str]:
        if node_version.at_least("1.19") or not kernel.has_cgroup_v2():
            return {}
        return dict.fromkeys(
            NODE_NEEDS, f"the kubelet of {node_version} predates cgroup v2. Use a host with cgroup v1."
        )

    def prepare(self, spec: Spec) -> None:
        self.releases.program(spec.version, "kube-apiserver")
        tools.etcd()
        if not self._obstacle:
            tools.busybox()
        if spec.nodes:
            self.releases.program(spec.node_version, "kubelet")
            Runtime(spec.node_version).programs()
            for fetch in (tools.runc, tools.cni_plugins, tools.coredns, tools.network_tools):
                fetch()
            images.workload_archive()

    def start(self, spec: Spec) -> "NativeCluster":
        from kubematrix.backends.native.cluster import NativeCluster

        if spec.nodes and (obstacle := self._obstacle or self.lacks_on(spec.node_version).get("node")):
            raise Unavailable(obstacle)
        self.prepare(spec)
        claim = registry.Claim(spec)
        with ExitStack() as reserved_ports:
            listener, layout = self._lay_out(claim.folder, reserved_ports)
            cluster = NativeCluster(self._access(spec, claim.name, layout), claim)
            try:
                claim.record(cluster.access)
                self._launch(cluster, layout, listener)
                claim.record(cluster.access)
                cluster.startup(cancelled=self.cancelled).everything()
                cluster.check_version()
                gate_check.check_served(cluster.api, spec)
                self._describe(cluster)
                claim.record(cluster.access)
            except BaseException as error:
                cluster.stop()
                if isinstance(error, ClusterError | OSError):
                    advice = inotify.advice(self.name, str(error))
                    raise ClusterError(f"Kubernetes {spec.release} failed to start: {error}{advice}") from None
                raise
        return cluster

    def attach(self, access: Access) -> RunningCluster:
        from kubematrix.backends.native.cluster import NativeCluster

        return NativeCluster(access)

    def _lay_out(self, folder: Path, reserved: ExitStack) -> tuple[socket.socket, "Layout"]:
        from kubematrix.backends.native.layout import Layout

        def reserve() -> socket.socket:
            # Bound but not listening, its port is given to nobody else, yet a component can bind it.
            held = reserved.enter_context(socket.socket())
            held.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
            held.bind(("127.0.0.1", 0))
            return held

        listener = reserve()
        port = listener.getsockname()[1]
        if self._obstacle:
            return listener, Layout(
                str(folder), False, port, port, (reserve().getsockname()[1], reserve().getsockname()[1])
            )
        listener.listen(1024)
        return listener, Layout(str(folder), True, port)

    def _access(self, spec: Spec, name: str, layout: "Layout") -> Access:
        from kubematrix.backends.native.sandbox import cgroups

        files = [layout.path(f"pki/{file}") for file in ("ca.crt", "admin.crt", "admin.key")]
        return Access(
            name=name,
            backend=self.name,
            spec=spec,
            folder=layout.folder,
            kubeconfig=layout.path("kubeconfig"),
            credentials=Credentials(f"https://127.0.0.1:{layout.host_port}", *files),
            image=images.WORKLOAD_IMAGE,
            details={
                "layout": msgspec.json.encode(layout).decode(),
                "cgroups": json.dumps([str(path) for path in cgroups.folders_for(name)] if layout.isolated else []),
                "binaries": str(Path(self.options.binaries).resolve()) if self.options.binaries else "",
                "mirror": self.options.mirror or "",
            },
        )

    def _launch(self, cluster: "NativeCluster", layout: "Layout", listener: socket.socket) -> None:
        from kubematrix.backends.native.layout import CONTROL_PLANE_ADDRESS, write_credentials

        spec, details = cluster.access.spec, cluster.access.details
        write_credentials(layout, spec)
        for name, content in spec.setup.files.items():
            layout.write(f"files/{name}", content)
        python = os.path.realpath(sys.base_prefix) if spec.default_storage else None  # it runs the provisioner
        settings = {
            "isolated": layout.isolated,
            "port": layout.api_port,
            "address": CONTROL_PLANE_ADDRESS,
            "cgroups": json.loads(details["cgroups"]),
            "busybox": str(tools.busybox()) if layout.isolated else None,
            "visible": [*{str(cache_folder()), str(cache_path())}, *filter(None, [details["binaries"], python])],
        }
        details["guard"] = str(cluster.sandbox.launch(settings, listener))

    def _describe(self, cluster: "NativeCluster") -> None:
        nodes = cluster.api.quiet.get("/api/v1/nodes").require()["items"]
        cluster.access.lacks.update(
            kernel.runtime_lacks(nodes) | self.lacks_on(cluster.access.spec.node_version) | self.lacks()
        )
        pids = cluster.pids()
        names = [node["metadata"]["name"] for node in nodes]
        cluster.access.machines.update({CONTROL_PLANE: pids["supervisor"]} | {name: pids[name] for name in names})
