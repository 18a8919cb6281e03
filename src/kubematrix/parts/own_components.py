"""Further components of the release under test, on `cluster.local_machine()`, for one test alone."""

import base64
import json
import os
import re
import secrets
import socket
import ssl
import subprocess
import tempfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from kubematrix.backends.certificates import Authority, key_pem, new_key
from kubematrix.binaries import tools
from kubematrix.client.endpoint import Endpoint
from kubematrix.client.waiting import poll
from kubematrix.model.errors import ClusterError
from kubematrix.model.gates import apis_for, format_switches
from kubematrix.model.spec import FILES
from kubematrix.parts.https import Server
from kubematrix.parts.turns import turn_to_start
from kubematrix.testing import Api, Cluster, Machine, NoAnswer, Object, WaitExpired
from kubematrix.testing.enclosure import Enclosure

__all__ = [
    "Exited",
    "OwnApiServer",
    "own_apiserver",
    "own_controller_manager",
    "own_scheduler",
    "this_host",
    "why_it_ended",
]

_START_SECONDS = 180
_LOG_CHARACTERS = 1500
_TOO_SLOW = re.compile(r'PostStartHook "[^"]+" failed: .*(timed out|deadline exceeded)')
# Each row: the first minor that reads this version of KubeSchedulerConfiguration.
_SCHEDULER_CONFIGS = [("1.25", "v1"), ("1.22", "v1beta2"), ("1.19", "v1beta1"), ("1.18", "v1alpha2")]


class Exited(ClusterError):
    """A program ended by itself. A test that expects a refusal to start reads it from `log`."""

    def __init__(self, program: str, log: str) -> None:
        super().__init__(f"the test's own {program} ended: {log[-_LOG_CHARACTERS:]}")
        self.log = log


def why_it_ended(program: str, status: int, log: str) -> ClusterError:
    """Only `Exited` is the program's own doing, from which a test may draw a verdict."""
    if status < 0:
        return ClusterError(f"the test's own {program} was ended by signal {-status}")
    if late := _TOO_SLOW.search(log):
        return ClusterError(f"too slow to judge: the test's own {program} gave up starting: {late[0]}")
    return Exited(program, log)


@dataclass(frozen=True)
class OwnApiServer:
    admin: Api
    anonymous: Api
    """With no credentials: add an Authorization header of the test's own."""


@dataclass(frozen=True)
class RunningApiServer(OwnApiServer):
    folder: Path
    """What `{files}` stands for."""
    kubeconfig: Path
    """The administrator's, for programs on `cluster.local_machine()`."""
    with_certificate: Callable[[str], Api]
    """A client that shows this certificate and key, in PEM."""
    stored: Callable[[str], bytes]
    """What etcd holds at a key such as /registry/secrets/NAMESPACE/NAME."""


def this_host() -> Machine:
    """The same as `cluster.local_machine()`, for your own tests."""
    return Machine("this host", os.getpid())


@contextmanager
def own_apiserver(
    cluster: Cluster, flags: Mapping[str, str | None], files: Mapping[str, str] | None = None
) -> Iterator[RunningApiServer]:
    """An API server with an etcd of its own and the run's feature gates. Raises Exited if it refuses to start.

    `flags` and `files` are as in a Setup, but may hold what is known only once the test runs. A flag that is None
    is left out, even a standard one.
    """
    with _Programs(cluster) as programs, ExitStack() as starting:
        starting.enter_context(turn_to_start())
        authority, token = Authority("own-apiserver"), secrets.token_hex(16)
        identity = authority.issue("own-apiserver", hosts=["127.0.0.1"])
        trusted = programs.write("ca.crt", authority.identity.certificate)
        certificate, key = programs.write("tls.crt", identity.certificate), programs.write("tls.key", identity.key)
        signing_key = programs.write("signing.key", key_pem(new_key()))
        for name, content in (files or {}).items():
            programs.write(name, content)

        brisk = {"heartbeat-interval": "10", "election-timeout": "50"}
        etcd_port = programs.start_etcd(trusted, certificate, key, brisk)

        port = programs.port()
        standard = {
            "bind-address": "127.0.0.1",
            "secure-port": str(port),
            "advertise-address": "192.0.2.1",  # never dialled, but a network without a default route needs one named
            "endpoint-reconciler-type": "none",
            "etcd-servers": f"https://127.0.0.1:{etcd_port}",
            "etcd-cafile": trusted,
            "etcd-certfile": certificate,
            "etcd-keyfile": key,
            "tls-cert-file": certificate,
            "tls-private-key-file": key,
            "token-auth-file": programs.write("tokens.csv", f"{token},admin,admin,system:masters\n"),
            "authorization-mode": "RBAC",
            "service-account-issuer": "https://kubernetes.default.svc",
            "service-account-key-file": signing_key,
            "service-account-signing-key-file": signing_key,
            "service-cluster-ip-range": "10.96.0.0/16",
            **({} if cluster.version.at_least("1.20") else {"insecure-port": "0"}),
        }
        given = {name: value for name, value in {**standard, **flags}.items() if value is not None}
        if "feature-gates" not in given and (apis := apis_for(cluster.gates, cluster.version)):
            # With such a gate but without its API, the server never gets ready.
            given["runtime-config"] = ",".join(filter(None, [format_switches(apis), given.get("runtime-config")]))
        programs.start_release(
            "kube-apiserver", {name: value.replace(FILES, str(programs.folder)) for name, value in given.items()}
        )

        def connect(port: int, headers: dict[str, str], shown: str = "") -> Api:
            machine, context = cluster.local_machine(), ssl.create_default_context(cafile=trusted)
            entrance = machine.let_in(port) if isinstance(machine, Enclosure) else port
            if shown:
                context.load_cert_chain(programs.write("client.pem", shown))
            endpoint = Endpoint(f"https://127.0.0.1:{entrance}", context, headers.copy)
            return programs.enter_context(closing(Api(endpoint))).for_test(cluster.api.recorder)

        def stored(key: str) -> bytes:
            gateway = connect(etcd_port, {}, identity.certificate + identity.key).quiet
            found = gateway.request("POST", "/v3/kv/range", {"key": base64.b64encode(key.encode()).decode()}).require()
            assert found.get("kvs"), f"etcd has nothing at {key}"
            return base64.b64decode(found["kvs"][0]["value"])

        kubeconfig = Server(f"https://127.0.0.1:{port}", authority.identity.certificate).kubeconfig(token)
        server = RunningApiServer(
            admin=connect(port, {"Authorization": f"Bearer {token}"}),
            anonymous=connect(port, {}),
            folder=programs.folder,
            kubeconfig=Path(programs.write("admin.kubeconfig", kubeconfig)),
            with_certificate=lambda shown: connect(port, {}, shown),
            stored=stored,
        )

        def ready() -> bool:
            try:
                return server.admin.quiet.get("/readyz", seconds=5).ok
            except NoAnswer:
                return False

        programs.wait("the test's own API server to be ready", ready)
        starting.close()
        yield server


@contextmanager
def own_controller_manager(cluster: Cluster, server: RunningApiServer, flags: Mapping[str, str]) -> Iterator[None]:
    """A controller manager for the test's own API server. Name the few controllers that it needs in `flags`."""
    with _Programs(cluster) as programs:
        standard = {
            "kubeconfig": str(server.kubeconfig),
            "leader-elect": "false",
            "secure-port": "0",
            "flex-volume-plugin-dir": str(programs.folder),
            **({} if cluster.version.at_least("1.23") else {"port": "0"}),
        }
        programs.start_release("kube-controller-manager", standard | dict(flags))
        try:
            yield
        except WaitExpired:
            programs.check()
            raise


@contextmanager
def own_scheduler(cluster: Cluster, name: str, profile: Object) -> Iterator[None]:
    """A second scheduler for the cluster, with this profile. It takes the pods whose `schedulerName` is `name`."""
    with _Programs(cluster) as programs:
        flags = {"config": programs.write_scheduler_config(profile | {"schedulerName": name}), "secure-port": "0"}
        programs.start_release("kube-scheduler", flags)
        try:
            yield
        except WaitExpired:
            programs.check()
            raise


class _Programs(ExitStack):
    """Programs with a private directory and ports. All of it ends with the `with`."""

    def __init__(self, cluster: Cluster) -> None:
        cluster.require("binaries")
        super().__init__()
        self._cluster = cluster
        self._processes: dict[str, subprocess.Popen[bytes]] = {}
        self.folder = Path(self.enter_context(tempfile.TemporaryDirectory(prefix="kubematrix-")))

    def write(self, name: str, content: str) -> str:
        (self.folder / name).write_text(content, encoding="utf-8")
        return str(self.folder / name)

    def write_scheduler_config(self, profile: Object, settings: Object | None = None) -> str:
        """`settings` are top-level fields."""
        version = self._cluster.version
        form = next((form for minor, form in _SCHEDULER_CONFIGS if version.at_least(minor)), "v1alpha1")
        config: Object = {
            "apiVersion": f"kubescheduler.config.k8s.io/{form}",
            "kind": "KubeSchedulerConfiguration",
            "clientConnection": {"kubeconfig": str(self._cluster.kubeconfig)},
            "leaderElection": {"leaderElect": False},
            **(profile if form == "v1alpha1" else {"profiles": [profile]}),
            **(settings or {}),
        }
        if not version.at_least("1.23"):  # these would serve plain HTTP on every address
            config |= dict.fromkeys(("healthzBindAddress", "metricsBindAddress"), f"127.0.0.1:{self.port()}")
        return self.write("scheduler.json", json.dumps(config))

    def port(self) -> int:
        # Bound but not listening, the port is given to nobody else, yet a program can bind it.
        held = self.enter_context(self._cluster.local_machine().socket())
        held.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        held.bind(("127.0.0.1", 0))
        return int(held.getsockname()[1])

    def start(self, program: Path, flags: Mapping[str, str]) -> None:
        log = self.enter_context((self.folder / f"{program.name}.log").open("wb"))
        command = [str(program), *(f"--{name}={value}" for name, value in flags.items())]
        machine = self._cluster.local_machine()
        env = {"GOGC": "200"} | self._cluster.local_environment(machine)
        self._processes[program.name] = self.enter_context(machine.running(command, log, env))

    def start_etcd(self, trusted: str, certificate: str, key: str, settings: Mapping[str, str]) -> int:
        """Returns its clients' port, once it serves. Clients and peers must show a certificate."""
        port = self.port()
        tls = {"cert-file": certificate, "key-file": key, "trusted-ca-file": trusted, "client-cert-auth": "true"}
        flags = {
            "data-dir": str(self.folder / "etcd"),
            "listen-client-urls": f"https://127.0.0.1:{port}",
            "advertise-client-urls": f"https://127.0.0.1:{port}",
            "listen-peer-urls": f"https://127.0.0.1:{self.port()}",
            "unsafe-no-fsync": "true",
            **settings,
        }
        self.start(tools.etcd(), flags | tls | {f"peer-{name}": value for name, value in tls.items()})
        self.wait("etcd to serve", lambda: "serving client" in self.log("etcd"))
        return port

    def start_release(self, name: str, flags: Mapping[str, str]) -> None:
        gates = self._cluster.gates
        self._cluster.api.note("note", f"started a further {name} of this release, for this test alone")
        self.start(
            self._cluster.program(name), {**({"feature-gates": format_switches(gates)} if gates else {}), **flags}
        )

    def log(self, name: str) -> str:
        return (self.folder / f"{name}.log").read_text(encoding="utf-8", errors="replace")

    def check(self) -> None:
        for name, process in self._processes.items():
            if process.poll() is not None:
                log = self.log(name)
                self._cluster.api.note("log", f"{name} ended with status {process.returncode}", log)
                raise why_it_ended(name, process.returncode, log)

    def wait(self, what: str, done: Callable[[], bool]) -> None:
        def look() -> bool:
            self.check()
            return done()

        try:
            poll(what, look, seconds=_START_SECONDS)
        except WaitExpired as error:
            last = list(self._processes)[-1]
            raise ClusterError(f"{error}. The end of the log of {last}: {self.log(last)[-_LOG_CHARACTERS:]}") from None
