"""A native cluster's addresses, certificates and kubeconfigs."""

import base64
import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from kubematrix.backends.certificates import Authority, Identity, key_pem, new_key
from kubematrix.model.spec import Spec

# These exist only inside the cluster's own network namespaces. The ranges are kind's.
CONTROL_PLANE_ADDRESS = "172.30.0.1"
SERVICE_RANGE = "10.96.0.0/16"
POD_RANGE = "10.244.0.0/16"
API_PORT = 6443
_API_NAMES = [
    *("127.0.0.1", "localhost", CONTROL_PLANE_ADDRESS, "10.96.0.1"),
    *("kubernetes", "kubernetes.default", "kubernetes.default.svc", "kubernetes.default.svc.cluster.local"),
]


@dataclass(frozen=True)
class Node:
    number: int

    @property
    def name(self) -> str:
        return f"node-{self.number}"

    @property
    def address(self) -> str:
        return f"172.30.0.{10 + self.number}"

    @property
    def pod_range(self) -> str:
        # The first node gets the first range from the controller manager. The others' are set beforehand.
        return f"10.244.{0 if self.number == 1 else 256 - self.number}.0/24"


@dataclass(frozen=True)
class Layout:
    folder: str
    isolated: bool
    """In namespaces of its own, which takes root."""
    host_port: int
    api_port: int = API_PORT
    etcd_ports: tuple[int, int] = (2379, 2380)

    @property
    def server(self) -> str:
        """The API server, as the components reach it."""
        return f"https://{CONTROL_PLANE_ADDRESS if self.isolated else '127.0.0.1'}:{self.api_port}"

    @property
    def etcd_urls(self) -> list[str]:
        """For clients and for peers. On a loopback that only the control plane has, TLS would only cost time."""
        return [f"{'http' if self.isolated else 'https'}://127.0.0.1:{port}" for port in self.etcd_ports]

    def path(self, name: str) -> str:
        return str(Path(self.folder, name))

    def write(self, name: str, content: Any) -> str:
        """Writes text, or anything else as JSON, for the owner alone. Returns the path."""
        path = Path(self.folder, name)
        path.parent.mkdir(mode=0o700, exist_ok=True)
        path.touch(mode=0o600)
        path.write_text(content if isinstance(content, str) else json.dumps(content, indent=1), encoding="utf-8")
        return str(path)


def nodes_of(spec: Spec) -> list[Node]:
    return [Node(number) for number in range(1, spec.nodes + 1)]


def write_credentials(layout: Layout, spec: Spec) -> None:
    def save(name: str, identity: Identity) -> Identity:
        layout.write(f"pki/{name}.crt", identity.certificate)
        layout.write(f"pki/{name}.key", identity.key)
        return identity

    cluster, etcd, front_proxy = Authority("kubernetes"), Authority("etcd-ca"), Authority("front-proxy-ca")
    save("ca", cluster.identity)
    save("etcd-ca", etcd.identity)
    save("front-proxy-ca", front_proxy.identity)
    save("etcd", etcd.issue("etcd", hosts=["127.0.0.1"]))
    save("front-proxy", front_proxy.issue("front-proxy-client"))
    save("apiserver", cluster.issue("kube-apiserver", hosts=_API_NAMES))
    save("kubelet-client", cluster.issue("kube-apiserver-kubelet-client", groups=["system:masters"]))
    layout.write("pki/service-accounts.key", key_pem(new_key()))

    admin = save("admin", cluster.issue("kubernetes-admin", groups=["system:masters"]))
    authority = cluster.identity.certificate
    layout.write(
        "kubeconfig",
        _kubeconfig(Path(layout.folder).name, f"https://127.0.0.1:{layout.host_port}", authority, admin),
    )
    users = {name: cluster.issue(f"system:kube-{name}") for name in ("controller-manager", "scheduler", "proxy")}
    users["coredns"] = cluster.issue("system:coredns")
    for node in nodes_of(spec):
        identity = cluster.issue(f"system:node:{node.name}", groups=["system:nodes"], hosts=[node.name, node.address])
        users[node.name] = save(node.name, identity)
    for name, identity in users.items():
        layout.write(f"pki/{name}.kubeconfig", _kubeconfig(name, layout.server, authority, identity))


def _kubeconfig(name: str, server: str, authority: str, user: Identity) -> dict[str, Any]:
    def encoded(pem: str) -> str:
        return base64.b64encode(pem.encode()).decode()

    keys = {"client-certificate-data": encoded(user.certificate), "client-key-data": encoded(user.key)}
    return {
        "apiVersion": "v1",
        "kind": "Config",
        "current-context": name,
        "contexts": [{"name": name, "context": {"cluster": name, "user": name}}],
        "clusters": [{"name": name, "cluster": {"server": server, "certificate-authority-data": encoded(authority)}}],
        "users": [{"name": name, "user": keys}],
    }
