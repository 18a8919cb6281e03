"""Stands in for the kubelet of a host that `kubeadm --rootfs` set up: it runs the static pods as plain processes."""

import base64
import fcntl
import secrets
import socket
import ssl
import struct
import threading
from contextlib import closing, suppress
from pathlib import Path

import yaml

from kubematrix.binaries import tools
from kubematrix.client.endpoint import Endpoint
from kubematrix.model.errors import NotRun
from kubematrix.parts.own_programs import Programs
from kubematrix.parts.turns import turn_to_start
from kubematrix.testing import Api, Cluster, NoAnswer, Object
from kubematrix.testing.enclosure import Enclosure

__all__ = ["StaticPods"]

_SET_ADDRESS, _SET_NETMASK = 0x8916, 0x891C
_KUBELET_HEALTH_PORT, _API_PORT = 10248, 6443
# Our etcd is older than the one that kubeadm may write for.
_NEWER_ETCD_FLAGS = ("feature-gates", "watch-progress-notify-interval")


class StaticPods(Programs):
    """The host `name`, whose files are in `root`. It has `address` in the test's own network, and nowhere else."""

    def __init__(self, cluster: Cluster, root: Path, name: str, address: str) -> None:
        machine = cluster.local_machine()
        if not isinstance(machine, Enclosure):
            raise NotRun("needs a network of the test's own, for kubeadm's addresses and ports. Run as root on Linux.")
        label = f"lo:{secrets.token_hex(3)}".encode()
        with machine.socket() as inside:
            for request, value in ((_SET_ADDRESS, address), (_SET_NETMASK, "255.255.255.255")):
                fcntl.ioctl(inside, request, struct.pack("16sH2x4s16x", label, socket.AF_INET, socket.inet_aton(value)))
        # Some commands look for the host's address by its default route, which they read from this file.
        (root / "proc/net").mkdir(parents=True, exist_ok=True)
        gateway = socket.inet_aton(address)[::-1].hex()
        (root / "proc/net/route").write_text(f"Iface Destination Gateway\nlo 00000000 {gateway}\n", encoding="ascii")
        super().__init__(cluster)
        cluster.stand_in("the kubelet of kubeadm's host")
        self.root, self.name, self.address, self._machine = root, name, address, machine

    def manifest(self, component: str) -> Object:
        pod: Object = self._read(f"manifests/{component}.yaml")
        return pod

    def run(self, component: str, changes: dict[str, str] | None = None) -> None:
        """Starts a static pod's command, with these flags changed."""
        flags = {}
        for word in self.manifest(component)["spec"]["containers"][0]["command"][1:]:
            name, _, value = word.removeprefix("--").partition("=")
            flags[name] = f"{self.root}{value}" if value.startswith("/") else value
        if component == "etcd":
            flags = {name: value for name, value in flags.items() if name not in _NEWER_ETCD_FLAGS}
            # On a loopback, a peer's connection comes from the address that it dials.
            flags |= {"unsafe-no-fsync": "true", "experimental-peer-skip-client-san-verification": "true"}
        if component == "kube-controller-manager":  # it would make the default folder, outside the root
            flags["flex-volume-plugin-dir"] = str(self.folder)
        self.start(tools.etcd() if component == "etcd" else self._cluster.program(component), flags | (changes or {}))

    @turn_to_start()
    def serve_api(self) -> Api:
        """Starts etcd and the API server, and returns the client of a super user once they are ready."""
        self.run("etcd")
        self.wait("etcd to serve", lambda: "serving client" in self.log("etcd"))
        self.run("kube-apiserver")
        api = self.client("super-admin.conf" if self._path("super-admin.conf").exists() else "admin.conf")

        def ready() -> bool:
            try:
                return api.quiet.get("/readyz", seconds=5).ok and api.quiet.get("/api/v1/namespaces/kube-public").ok
            except NoAnswer:
                return False

        self.wait("kubeadm's API server to be ready", ready)
        return api

    def client(self, kubeconfig: str) -> Api:
        """A client with the certificate in this file of /etc/kubernetes."""
        user = self._read(kubeconfig)["users"][0]["user"]
        pem = "".join(base64.b64decode(user[f"client-{part}-data"]).decode() for part in ("certificate", "key"))
        tls = ssl.create_default_context(cafile=self._path("pki/ca.crt"))
        tls.load_cert_chain(self.write("client.pem", pem))
        tls.verify_flags &= ~ssl.VERIFY_X509_STRICT  # an old kubeadm's certificates name no key of their authority
        endpoint = Endpoint(f"https://127.0.0.1:{self._machine.let_in(_API_PORT)}", tls, tls_server_name="kubernetes")
        return self.enter_context(closing(Api(endpoint))).for_test(self._cluster.api.recorder)

    def register(self, api: Api) -> None:
        """Makes the host's Node, and a mirror of each static pod."""
        status = {
            "conditions": [{"type": "Ready", "status": "True"}],
            "nodeInfo": {"kubeletVersion": f"v{self._cluster.version}"},
        }
        node = {"metadata": {"name": self.name, "labels": {"kubernetes.io/hostname": self.name}}, "status": status}
        api.quiet.request("POST", "/api/v1/nodes", node).require()
        for file in sorted(self._path("manifests").iterdir()):
            pod = self.manifest(file.stem)
            pod["metadata"]["name"] += f"-{self.name}"
            pod["metadata"].setdefault("annotations", {})["kubernetes.io/config.mirror"] = "mirror"
            pod["spec"]["nodeName"] = self.name
            api.quiet.request("POST", "/api/v1/namespaces/kube-system/pods", pod).require()

    def answer_health_checks(self) -> None:
        """Says "ok" where kubeadm asks after the kubelet."""
        listener = self.enter_context(self._machine.socket())
        listener.bind(("127.0.0.1", _KUBELET_HEALTH_PORT))
        listener.listen()
        self.callback(listener.shutdown, socket.SHUT_RDWR)

        def answer() -> None:
            with suppress(OSError):
                while True:
                    with listener.accept()[0] as caller, suppress(OSError):
                        caller.recv(4096)
                        caller.sendall(b"HTTP/1.1 200 OK\r\nContent-Length: 2\r\nConnection: close\r\n\r\nok")

        threading.Thread(target=answer, daemon=True).start()

    def _path(self, name: str) -> Path:
        return self.root / "etc/kubernetes" / name

    def _read(self, name: str) -> Object:
        content: Object = yaml.safe_load(self._path(name).read_text(encoding="utf-8"))
        return content
