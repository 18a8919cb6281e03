"""An etcd that a test can write to, and API servers of the test's own that share one as peers."""

import base64
import socket
import ssl
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass

from kubematrix.backends.certificates import Authority
from kubematrix.client.endpoint import Endpoint
from kubematrix.model.spec import FILES
from kubematrix.parts.own_components import RunningApiServer, _Programs, own_apiserver
from kubematrix.testing import Api, Cluster, ClusterError, NotRun
from kubematrix.testing.enclosure import Enclosure

__all__ = ["OwnEtcd", "own_etcd", "peer_apiservers"]

_PEER_NAME = "kubernetes.default.svc"
"""The name that a server expects in its peer's certificate."""


@dataclass(frozen=True)
class OwnEtcd:
    flags: dict[str, str]
    """For `own_apiserver`."""
    _gateway: Api

    def put(self, key: str, value: bytes) -> None:
        """Stores these bytes, behind the back of any API server."""
        body = {"key": base64.b64encode(key.encode()).decode(), "value": base64.b64encode(value).decode()}
        if not (reply := self._gateway.request("POST", "/v3/kv/put", body)).ok:
            raise ClusterError(f"the test's own etcd refused a write: {reply}")


@contextmanager
def own_etcd(cluster: Cluster) -> Iterator[OwnEtcd]:
    with _Programs(cluster) as programs:
        authority = Authority("own-etcd")
        identity = authority.issue("own-etcd", hosts=["127.0.0.1"])
        trusted = programs.write("ca.crt", authority.identity.certificate)
        certificate, key = programs.write("tls.crt", identity.certificate), programs.write("tls.key", identity.key)
        port = programs.start_etcd(trusted, certificate, key, {})
        url = f"https://127.0.0.1:{port}"

        machine, context = cluster.local_machine(), ssl.create_default_context(cafile=trusted)
        context.load_cert_chain(certificate, key)
        entrance = machine.let_in(port) if isinstance(machine, Enclosure) else port
        gateway = programs.enter_context(closing(Api(Endpoint(f"https://127.0.0.1:{entrance}", context))))
        yield OwnEtcd(
            {"etcd-servers": url, "etcd-cafile": trusted, "etcd-certfile": certificate, "etcd-keyfile": key},
            gateway.for_test(cluster.api.recorder),
        )


@contextmanager
def peer_apiservers(cluster: Cluster, *flags: Mapping[str, str]) -> Iterator[list[RunningApiServer]]:
    """An API server for each set of flags. They share an etcd, and each trusts the others to forward requests."""
    authority = Authority("peers")
    identity = authority.issue("peer", hosts=[_PEER_NAME])
    files = {"peers.crt": authority.identity.certificate, "peer.crt": identity.certificate, "peer.key": identity.key}
    trusted, certificate, key = (f"{FILES}/{name}" for name in files)
    shared = {
        "advertise-address": "127.0.0.1",
        "peer-ca-file": trusted,
        "tls-sni-cert-key": f"{certificate},{key}:{_PEER_NAME}",
        "proxy-client-cert-file": certificate,
        "proxy-client-key-file": key,
        "requestheader-client-ca-file": trusted,
        "requestheader-username-headers": "X-Remote-User",
        "requestheader-group-headers": "X-Remote-Group",
    }
    with own_etcd(cluster) as etcd, ExitStack() as stack:
        servers = []
        for number, own in enumerate(flags):
            # A program has the host name of the thread that started it, and ends with that thread.
            thread = stack.enter_context(ThreadPoolExecutor(1))
            if number:
                thread.submit(_take_host_name, f"peer-{number}").result()
            server = own_apiserver(cluster, shared | etcd.flags | dict(own), files)
            servers.append(thread.submit(stack.enter_context, server).result())
        yield servers


def _take_host_name(name: str) -> None:
    """For this thread alone. An API server's identity is a hash of its host name."""
    from kubematrix.backends.native.sandbox import linux

    try:
        linux.unshare("uts")
    except OSError:
        raise NotRun("needs root, to give each API server a host name of its own.") from None
    socket.sethostname(name)
