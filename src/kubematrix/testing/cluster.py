"""The `cluster` fixture: one test's view of a cluster that many tests share."""

import inspect
import os
import re
import secrets
import shlex
import tempfile
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from kubematrix import process
from kubematrix.backends.base import CONTROL_PLANE, OWNER_LABEL
from kubematrix.backends.nodes import takes_our_pods
from kubematrix.client.api import Api
from kubematrix.client.deprecation import LEAVES_A_TRACE, may_be_deprecated, resource_of
from kubematrix.client.guard import changes_nothing, namespace_of
from kubematrix.client.reply import Object, dig
from kubematrix.client.streams import Output
from kubematrix.client.waiting import WaitExpired, poll
from kubematrix.model.behaviours import check_needs
from kubematrix.model.deadlines import REMEDY, scaled
from kubematrix.model.errors import ClusterError, NotRun
from kubematrix.model.needs import API_NEEDS, unmet
from kubematrix.testing import images, leaving, once
from kubematrix.testing.enclosure import NO_WAY_OUT, enclosure
from kubematrix.testing.machines import Machine
from kubematrix.testing.namespace import Namespace
from kubematrix.testing.objects import Context, Objects

if TYPE_CHECKING:
    from kubernetes.client import ApiClient

_CLEAN_UP_SECONDS = 60
_UID_RANGE = "openshift.io/sa.scc.uid-range"


class Cluster(Objects):
    """Objects that a test makes through it are deleted when the test ends."""

    def __init__(self, context: Context) -> None:
        super().__init__(context, None)
        self._access = context.running.access
        self.name, self.backend = self._access.name, self._access.backend
        self.version = self._access.spec.version
        """For your own tests. A behaviour never branches its verdict on it."""
        self.kubeconfig = Path(self._access.kubeconfig)
        """For kubectl or helm. Its current context is this cluster."""
        self.image = self._access.image
        """A busybox image that the nodes can run."""
        self.mirror = self._access.details.get("mirror") or None
        """--k8s-mirror, for a part that fetches from the official downloads."""
        self.gates = dict(self._access.spec.setup.gates)
        """The feature gates that this cluster was started with."""
        self.disposable = self._access.disposable
        """Whether kubematrix started it, as opposed to an existing cluster."""
        self._local_machine: Machine | None = None
        if not self.offers("cluster-changes"):
            self.api.guard = self._keep_to_own_namespaces

    def offers(self, need: str) -> bool:
        check_needs((need,))
        return self._unmet(need) is None

    def require(self, *needs: str) -> None:
        """Ends the test as `not-run`, with the reason, unless these needs are met."""
        check_needs(needs)
        if reason := self._unmet(*needs):
            raise NotRun(reason)
        self._context.witness.relies_on_components |= bool(set(needs) - API_NEEDS)

    def stand_in(self, what: str) -> None:
        """Says in the cell that something of the test's takes the place of a real part, as in "a CSI driver"."""
        if what not in self._context.witness.stand_ins:
            self._context.witness.stand_ins.append(what)

    def in_namespace(self, name: str) -> Namespace:
        """The verbs, for a namespace that exists already."""
        return Namespace(self._context, name)

    def new_namespace(self, labels: Mapping[str, str] | None = None) -> Namespace:
        """A further namespace of the test's own. It is handed over once pods can be made in it."""
        name = f"kubematrix-{secrets.token_hex(4)}"
        self._context.namespaces.append(name)
        api = self._context.running.api.quiet
        api.listener = self.api.listener
        body = {"metadata": {"name": name, "labels": {**(labels or {}), OWNER_LABEL: self._access.name}}}
        if not (reply := api.request("POST", "/api/v1/namespaces", body)).ok:
            self._context.namespaces.remove(name)
            raise ClusterError(f"the test's namespace can't be made: {reply}")
        base = f"/api/v1/namespaces/{name}"

        def missing() -> str | None:
            account = api.get(f"{base}/serviceaccounts/default")
            if not account.ok or not (self.version.at_least("1.24") or account.body.get("secrets")):
                return f"no usable default ServiceAccount ({account})"
            if self.version.at_least("1.21") and not api.get(f"{base}/configmaps/kube-root-ca.crt").ok:
                return "no ConfigMap kube-root-ca.crt"
            return None

        if self.offers("controllers"):
            self._housekeeping(f"the namespace {name} to be usable", missing, 90)
        else:
            api.request("POST", f"{base}/serviceaccounts", {"metadata": {"name": "default"}})
        if not self.disposable:
            self._take_prescribed_user(name)
        return Namespace(self._context, name)

    def once(self, name: str, set_up: Callable[["Cluster"], Any]) -> Any:
        """Calls `set_up` once for each cluster and name, also under xdist. What it makes outlives the test.

        Every caller waits for it, and gets its result, which must fit into JSON.
        A generator yields its result, and its rest runs after the cluster's last test.
        """
        ours = self._context

        def work() -> once.Done:
            lasting = Context(ours.running, ours.api, ours.discovery, ours.template_folders)
            lasting.outlives_closers = not inspect.isgeneratorfunction(set_up)
            lasting.namespaces += ours.shared_namespaces
            lasting.witness, lasting.enclosed, lasting.pod_users = ours.witness, ours.enclosed, ours.pod_users
            guard = self.api.guard
            try:
                value = once.begin(
                    self._access.folder, name, lambda: set_up(Cluster(lasting)), lasting.closers, ours.closers
                )
            finally:
                self.api.guard = guard
                applied = (re.fullmatch(r"/api/v1/namespaces/([^/]+)", path) for path in lasting.leftovers)
                namespaces = [*lasting.namespaces, *(match[1] for match in applied if match)]
                self._share(namespaces)  # so that a failure shows their events
            return once.Done(value=value, namespaces=namespaces)

        done = once.run_once(self._access.folder, name, work)
        self._share(done.namespaces)
        return done.value

    def client(self) -> "ApiClient":
        """A client of the `kubernetes` package, as in `CoreV1Api(cluster.client())`. It is closed with the test."""
        from kubernetes import client, config

        configuration = client.Configuration()
        load: Callable[..., None] = config.load_kube_config
        load(str(self.kubeconfig), client_configuration=configuration, persist_config=False)
        configuration.proxy = self.api.endpoint.proxy  # it would send even loopback through HTTPS_PROXY
        ready: ApiClient = self._context.closers.enter_context(client.ApiClient(configuration))
        return ready

    def api_without_credentials(self) -> Api:
        """A client with no certificate: anonymous, or for a token of the test's own."""
        api = Api(self._context.running.endpoint(anonymous=True)).for_test(self.api.recorder)
        api.guard = self.api.guard
        return api

    def nodes(self) -> list[Object]:
        """The nodes that take our pods: real, on Linux, ready, schedulable and without taints."""
        usable = filter(takes_our_pods, self.list("Node"))
        return [node for node in usable if node["metadata"]["name"] not in self._access.avoided_nodes]

    def machine(self, name: str = CONTROL_PLANE) -> Machine:
        """The control plane's machine, or a node's by its name. Takes the need "machines"."""
        self.require("machines")
        return Machine(name, self._access.machines[name])

    def local_machine(self) -> Machine:
        """Where `run` and a test's own components run, and so where the servers that they call must listen.

        For your tests it is this host. For a bundled one it is a network that leads only to the API server.
        """
        if not self._local_machine:
            enclosed = self._context.closers.enter_context(enclosure()) if self._context.enclosed else None
            if enclosed and self._access.credentials:
                enclosed.let_out(urlsplit(self._access.credentials.server).port or 443)
            self._local_machine = enclosed or Machine("this host", os.getpid())
        return self._local_machine

    def local_environment(self, machine: Machine) -> dict[str, str]:
        """The variables that a program on this machine needs to stay within the cluster."""
        return dict(NO_WAY_OUT) if self._context.enclosed and machine.pid == os.getpid() else {}

    def program(self, name: str) -> Path:
        """One of the release's own programs, such as "kubectl". Takes the need "binaries"."""
        self.require("binaries")
        self._context.witness.saw_effect = True
        return self._context.running.program(name)

    def run(
        self,
        program: str,
        *arguments: str | Path,
        env: Mapping[str, str] | None = None,
        stdin: str = "",
        seconds: float = 60,
        on: Machine | None = None,
    ) -> Output:
        """Runs one of the release's programs, with this cluster's KUBECONFIG and an empty home directory.

        It runs in the network of `on`, or else of `local_machine()`.
        """
        machine = on or self.local_machine()
        with tempfile.TemporaryDirectory(dir=self._access.folder) as home:
            done = process.run(
                [self.program(program), *arguments],
                env={
                    "PATH": os.environ.get("PATH", ""),
                    "HOME": home,
                    "KUBECONFIG": str(self.kubeconfig),
                    **self.local_environment(machine),
                    **(env or {}),
                },
                cwd=home,
                input=stdin,
                seconds=scaled(seconds),
                preexec_fn=None if machine.pid == os.getpid() else machine.enter_network,
            )
        title = f"{shlex.join([program, *map(str, arguments)])} -> {done.returncode}"
        self.api.note("command", title, done.stdout + done.stderr)
        return Output(done.returncode, done.stdout, done.stderr)

    def component_logs(self) -> dict[str, str]:
        """The end of each component's log, where the back end can read them."""
        return self._context.running.logs()

    def load_image(self, archive: str | Path) -> None:
        """Puts an image archive, as `docker save` writes it, on every node. Or name an image in Docker or Podman."""
        beside = self._beside_test(archive)
        with (
            images.archive_of(beside if beside.is_file() else archive) as file,
            once.exclusively(self._access.folder, "kubematrix: loading an image"),
        ):
            self._context.running.load_image(file)

    def clean_up(self, *, wait: bool, leave_namespaces: bool = False) -> None:
        """Deletes what the test made. With `wait`, returns only when its cluster-wide objects are gone.

        With `leave_namespaces`, those in which nothing goes on are left to the cluster's end.
        """
        api = self.api.quiet
        self._context.closers.close()
        own = (name for name in self._context.namespaces if name not in self._context.shared_namespaces)
        going = (name for name in own if not (leave_namespaces and leaving.can_stay(api, name)))
        namespaces = [f"/api/v1/namespaces/{name}" for name in going]
        leftovers = self._context.leftovers[::-1]
        for path in (*leftovers, *namespaces):
            reply = api.request("DELETE", path, params={"propagationPolicy": "Background"})
            if not reply.ok and reply.status not in (404, 409):
                raise ClusterError(f"the test's {path} could not be deleted: {reply}")
        if wait:
            self._housekeeping(
                "the test's objects to be deleted",
                lambda: ", ".join(path for path in leftovers if api.get(path).ok),
                _CLEAN_UP_SECONDS,
            )

    def _take_prescribed_user(self, namespace: str) -> None:
        """OpenShift admits only the uids of the range that it writes on each namespace."""

        def missing() -> str | None:
            found = self.api.quiet.get(f"/api/v1/namespaces/{namespace}").body
            if first := re.match(r"\d+", dig(found, "metadata.annotations", {}).get(_UID_RANGE, "")):
                self._context.pod_users[namespace] = int(first[0])
            return f"no annotation {_UID_RANGE}" if not first and "openshift" in self._access.details else None

        self._housekeeping(f"the namespace {namespace} to get its uids", missing, 90)

    def _share(self, namespaces: list[str]) -> None:
        self._context.namespaces += [name for name in namespaces if name not in self._context.namespaces]
        self._context.shared_namespaces.update(namespaces)

    def _housekeeping(self, what: str, obstacle: Callable[[], str | None], seconds: float) -> None:
        try:
            watchdog = self._context.running.check_health
            poll(what, obstacle, lambda found: not found, seconds=seconds, describe=str, watchdog=watchdog)
        except WaitExpired as error:
            raise ClusterError(f"too slow: {error}. {REMEDY}") from None

    def _unmet(self, *needs: str) -> str | None:
        reason = unmet(needs, self._access.lacks, self._access.spec.nodes)
        if not reason and "psi" in needs and not self.disposable and not self._kernel_has_psi():
            return unmet(["psi"], {"psi": "a pod can't read /proc/pressure/cpu. Boot the nodes with psi=1."}, 1)
        return reason

    def _kernel_has_psi(self) -> bool:
        """Asks the kernel through a pod, as the kubelet's own word on it is what a test judges."""
        namespace = self.new_namespace()
        namespace.create(namespace.pod("pressure", "cat /proc/pressure/cpu || true"))
        return "some avg10=" in namespace.output_of("pressure")

    def _keep_to_own_namespaces(self, method: str, path: str) -> None:
        if not (changes_nothing(method, path) or namespace_of(path) in self._context.namespaces):
            self.require("cluster-changes")
        called = resource_of(path) if self._context.avoids_deprecated else None
        if called and may_be_deprecated(*called, self.version):
            if any(served.plural == called[1] for served in self._context.discovery.resources(called[0])):
                raise NotRun(LEAVES_A_TRACE)

    def __repr__(self) -> str:
        return f"<Cluster {self.version} on {self._access.backend}>"
