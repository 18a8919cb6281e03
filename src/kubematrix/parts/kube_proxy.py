"""A kube-proxy of the test's own, with any configuration, and ways to look at a node's."""

import http.client
import json
import os
import re
import selectors
import shlex
import socket
import subprocess
import tempfile
from collections.abc import Collection, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

from kubematrix import process
from kubematrix.binaries import tools
from kubematrix.parts.background import repeating
from kubematrix.parts.own_components import why_it_ended
from kubematrix.testing import Cluster, ClusterError, Machine, NotRun, Object, scaled
from kubematrix.testing.enclosure import Enclosure, enclosure

__all__ = [
    "BACKENDS",
    "BACKEND_PORT",
    "CLIENT",
    "HEALTH_PORT",
    "METRICS_PORT",
    "SECOND_ADDRESS",
    "Answer",
    "OwnProxy",
    "iptables_rules",
    "local_page",
    "own_proxy",
]

HEALTH_PORT, METRICS_PORT = 10256, 10249
# All are reserved for documentation (RFC 5737), and exist only in the three networks of an `own_proxy`.
SECOND_ADDRESS = "192.0.2.1"
"""The proxy's machine has it besides the Node's InternalIP."""
CLIENT = "192.0.2.2"
BACKENDS = {"first": "198.51.100.11", "second": "198.51.100.12"}
BACKEND_PORT = 8080
_GATEWAY, _POD_RANGE = "198.51.100.1", "198.51.100.0/24"
_NFTABLES_KERNEL = (5, 13)


class Answer(NamedTuple):
    name: str
    """The server's, or else "refused" or "no answer"."""
    source: str = ""
    """The client's address, as the server saw it."""


class OwnProxy:
    """It forwards between a client's network and the backends'. None of the three leads anywhere else."""

    def __init__(self, cluster: Cluster, closers: ExitStack) -> None:
        self._cluster, self._closers = cluster, closers
        node = cluster.nodes()[0]
        self.node: str = node["metadata"]["name"]
        """The Node whose name and address it takes. That node's own network is not touched."""
        self.address: str = next(one["address"] for one in node["status"]["addresses"] if one["type"] == "InternalIP")
        self._folder = Path(closers.enter_context(tempfile.TemporaryDirectory(prefix="kubematrix-")))
        self.machine, self._client, self._backends = (self._new_network() for _ in range(3))

    def client_socket(self, *, udp: bool = False, local: bool = False) -> socket.socket:
        """A client's socket. A `local` one is on the proxy's own machine."""
        return (self.machine if local else self._client).socket(socket.SOCK_DGRAM if udp else socket.SOCK_STREAM)

    def ask(self, address: str, port: int = 80, *, udp: bool = False, local: bool = False) -> Answer:
        with self.client_socket(udp=udp, local=local) as fresh:
            return self.ask_with(fresh, address, port)

    def ask_with(self, client: socket.socket, address: str, port: int = 80) -> Answer:
        """A UDP socket can ask again, from the same port."""
        self._check()
        client.settimeout(scaled(2))
        try:
            client.connect((address, port))
            if client.type == socket.SOCK_DGRAM:
                client.send(b"?")
            return Answer(*(client.recv(100).decode().split() or ["no answer"]))
        except ConnectionRefusedError:
            return Answer("refused")
        except OSError:
            return Answer("no answer")

    def mode(self) -> str:
        self._check()
        return local_page(self.machine, METRICS_PORT, "/proxyMode")[1]

    def log(self) -> str:
        return (self._folder / "log").read_text(encoding="utf-8", errors="replace")

    def nftables_rules(self) -> str:
        return _run(self.machine, [tools.nft(), "list", "table", "ip", "kube-proxy"])

    def sysctl(self, name: str) -> str:
        return _busybox(self.machine, f"sysctl -n {name}").strip()

    def _new_network(self) -> Enclosure:
        network = None if os.geteuid() else self._closers.enter_context(enclosure())
        if not network:
            raise NotRun("needs networks for a kube-proxy of the test's own: run as root.")
        return network

    def _connect(self, elsewhere: str | None) -> None:
        peers = [
            ("client", self._client, SECOND_ADDRESS, [CLIENT]),
            ("backends", self._backends, _GATEWAY, [*BACKENDS.values(), *filter(None, [elsewhere])]),
        ]
        # A new network starts with the host's values.
        steps = ["sysctl -w net.ipv4.ip_forward=1 net.ipv4.conf.all.route_localnet=0"]
        for link, peer, gateway, _ in peers:
            # busybox can't name the peer: the kernel calls it veth0.
            steps += [f"ip link add {link} type veth", f"ip link set veth0 netns {peer.pid}"]
            steps += [f"ip addr add {gateway}/24 dev {link}", f"ip link set {link} up"]
        steps.append(f"ip addr add {self.address}/32 dev client")
        if elsewhere:
            steps.append(f"ip route add {elsewhere} via {BACKENDS['first']}")
        _busybox(self.machine, *steps)
        for _, peer, gateway, addresses in peers:
            steps = [f"ip addr add {address}/24 dev veth0" for address in addresses]
            _busybox(peer, *steps, "ip link set veth0 up", f"ip route add default via {gateway}")
        if not self._cluster.version.at_least("1.25"):  # its rules may jump to this chain, which a kubelet would make
            _run(self.machine, [tools.network_tools() / "iptables", "-t", "nat", "-N", "KUBE-MARK-DROP"])
        self.machine.let_out(urlsplit(self._cluster.api.endpoint.server).port or 443)

    def _serve(self, elsewhere: str | None) -> None:
        servers = self._closers.enter_context(selectors.DefaultSelector())
        places = {name: (address, BACKEND_PORT) for name, address in BACKENDS.items()}
        places |= {"elsewhere": (elsewhere, 80)} if elsewhere else {}
        for name, place in places.items():
            for kind in (socket.SOCK_STREAM, socket.SOCK_DGRAM):
                server = self._closers.enter_context(self._backends.socket(kind))
                server.bind(place)
                server.setblocking(False)
                if kind == socket.SOCK_STREAM:
                    server.listen()
                servers.register(server, selectors.EVENT_READ, (name, server))

        def answer() -> None:
            for key, _ in servers.select(0.1):
                with suppress(OSError):  # the client has given up
                    _reply(*key.data)

        self._closers.enter_context(repeating("the backends of the test's own kube-proxy", answer, 0))

    def _start(self, own: Object, without: Collection[str]) -> None:
        programs = [*tools.network_tools().iterdir(), *([tools.nft()] if own.get("mode") == "nftables" else [])]
        for program in programs:
            if program.name not in without:  # no link, as they find their libraries by their own path
                (self._folder / program.name).write_text(f'#!/bin/sh\nexec {shlex.quote(str(program))} "$@"\n')
                (self._folder / program.name).chmod(0o755)
        config = {
            "apiVersion": "kubeproxy.config.k8s.io/v1alpha1",
            "kind": "KubeProxyConfiguration",
            "clientConnection": {"kubeconfig": str(self._cluster.kubeconfig)},
            "hostnameOverride": self.node,
            "clusterCIDR": _POD_RANGE,
            "mode": "iptables",
            "oomScoreAdj": 0,
            **own,
            "featureGates": self._cluster.gates | own.get("featureGates", {}),
            # Anything else would have it write conntrack settings that the whole host shares.
            "conntrack": {"maxPerCore": 0, "tcpEstablishedTimeout": "0s", "tcpCloseWaitTimeout": "0s"},
        }
        (self._folder / "config.json").write_text(json.dumps(config), encoding="utf-8")
        command = [str(self._cluster.program("kube-proxy")), f"--config={self._folder / 'config.json'}"]
        self._cluster.api.note("note", "started a further kube-proxy of this release, for this test alone", own)
        log = self._closers.enter_context((self._folder / "log").open("wb"))
        self._closers.callback(lambda: self._cluster.api.note("log", "the test's own kube-proxy", self.log()))
        self._process = self._closers.enter_context(self.machine.running(command, log, {"PATH": str(self._folder)}))
        self._cluster.until("the test's own kube-proxy to serve", self.mode, judged=False)

    def _check(self) -> None:
        if (status := self._process.poll()) is not None:
            raise why_it_ended("kube-proxy", status, self.log())


@contextmanager
def own_proxy(
    cluster: Cluster, config: Object | None = None, *, without: Collection[str] = (), elsewhere: str | None = None
) -> Iterator[OwnProxy]:
    """A kube-proxy for the cluster's Services, with the run's feature gates. Raises Exited if it refuses to start.

    `config` has top-level fields of its KubeProxyConfiguration. `without` names programs to keep off its PATH.
    Port 80 of the address `elsewhere` answers by that name, unless kube-proxy takes the address for a Service.
    """
    cluster.require("binaries", "node", "machines")
    config = config or {}
    kernel = tuple(map(int, re.findall(r"\d+", os.uname().release)[:2]))
    if config.get("mode") == "nftables" and kernel < _NFTABLES_KERNEL:
        raise NotRun(f"needs Linux 5.13 or later for nftables mode: this host runs {os.uname().release}.")
    with ExitStack() as closers:
        proxy = OwnProxy(cluster, closers)
        proxy._connect(elsewhere)
        proxy._serve(elsewhere)
        proxy._start(config, without)
        yield proxy


def local_page(machine: Machine, port: int, path: str) -> tuple[int, str]:
    """The status and the text of a page on the machine's loopback. The status is 0 while nothing listens there."""
    with closing(http.client.HTTPConnection("127.0.0.1", port)) as connection:
        connection.sock = machine.socket()
        connection.sock.settimeout(scaled(40))
        try:
            connection.sock.connect(("127.0.0.1", port))
        except ConnectionRefusedError:
            return 0, ""
        connection.request("GET", path)
        response = connection.getresponse()
        return response.status, response.read().decode(errors="replace")


def iptables_rules(machine: Machine) -> str:
    """The machine's IPv4 rules, as iptables-save prints them."""
    legacy = Path(f"/proc/{machine.pid}/net/ip_tables_names")
    if legacy.exists() and "mangle" in legacy.read_text().split():
        raise NotRun(f"needs a machine on iptables-nft: {machine.name} uses the legacy tables.")
    return _run(machine, [tools.network_tools() / "iptables-save"])


def _reply(name: str, server: socket.socket) -> None:
    if server.type == socket.SOCK_DGRAM:
        _, peer = server.recvfrom(1)
        server.sendto(f"{name} {peer[0]}".encode(), peer)
    else:
        connection, peer = server.accept()
        with connection:
            connection.sendall(f"{name} {peer[0]}".encode())


def _busybox(machine: Machine, *commands: str) -> str:
    script = "\n".join(shlex.join([str(tools.busybox()), *command.split()]) for command in commands)
    return _run(machine, [tools.busybox(), "sh", "-ec", script])


def _run(machine: Machine, command: Sequence[str | Path]) -> str:
    try:
        done = process.run(command, seconds=scaled(60), preexec_fn=machine.enter_network)
    except subprocess.TimeoutExpired as error:
        raise ClusterError(f"too slow: {error}") from None
    if done.returncode:
        raise ClusterError(f"{shlex.join(map(str, command))} failed on {machine.name}: {done.stderr.strip()}")
    return done.stdout
