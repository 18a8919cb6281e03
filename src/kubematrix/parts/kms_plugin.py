"""A key management plugin for encryption at rest. It speaks every version of the protocol."""

import secrets
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from cryptography.hazmat.primitives.ciphers.aead import AESGCM

from kubematrix.parts.rpc import Codec, Handlers, Method, Shape, serving
from kubematrix.testing import Cluster, Object

__all__ = ["KmsPlugin", "envelope", "kms_plugin"]

_NONCE_BYTES = 12
_ENVELOPE: Shape = {
    "encryptedData": (1, bytes),
    "keyID": (2, str),
    "encryptedDEKSource": (3, bytes),
    "encryptedDEKSourceType": (5, int),
}
# Each row: the first minor that expects this name for version 2 of the protocol.
_V2_NAMES = [("1.29", "v2"), ("1.27", "v2beta1")]


class KmsPlugin:
    def __init__(self, socket: Path) -> None:
        self._cipher = AESGCM(secrets.token_bytes(32))
        self.endpoint = f"unix://{socket}"
        """For a `kms` provider of an EncryptionConfiguration."""
        self.key_id = secrets.token_hex(4)
        self.wrapped: list[bytes] = []
        """Its answer to each call of Encrypt."""

    def _wrap(self, plain: bytes) -> bytes:
        nonce = secrets.token_bytes(_NONCE_BYTES)
        wrapped = nonce + self._cipher.encrypt(nonce, plain, None)
        self.wrapped.append(wrapped)
        return wrapped

    def _unwrap(self, request: Object) -> Object:
        wrapped = request["wrapped"]
        return {"plain": self._cipher.decrypt(wrapped[:_NONCE_BYTES], wrapped[_NONCE_BYTES:], None)}

    def _v1(self) -> Handlers:
        service = "/v1beta1.KeyManagementService"
        return [
            (Method(f"{service}/Version", {}, {"version": (1, str)}), lambda _: {"version": "v1beta1"}),
            (
                Method(f"{service}/Encrypt", {"plain": (2, bytes)}, {"wrapped": (1, bytes)}),
                lambda request: {"wrapped": self._wrap(request["plain"])},
            ),
            (Method(f"{service}/Decrypt", {"wrapped": (2, bytes)}, {"plain": (1, bytes)}), self._unwrap),
        ]

    def _v2(self, name: str) -> Handlers:
        service = f"/{name.removesuffix('beta1')}.KeyManagementService"
        return [
            (
                Method(f"{service}/Status", {}, {"version": (1, str), "health": (2, str), "key": (3, str)}),
                lambda _: {"version": name, "health": "ok", "key": self.key_id},
            ),
            (
                Method(f"{service}/Encrypt", {"plain": (1, bytes)}, {"wrapped": (1, bytes), "key": (2, str)}),
                lambda request: {"wrapped": self._wrap(request["plain"]), "key": self.key_id},
            ),
            (Method(f"{service}/Decrypt", {"wrapped": (1, bytes)}, {"plain": (1, bytes)}), self._unwrap),
        ]


@contextmanager
def kms_plugin(cluster: Cluster) -> Iterator[KmsPlugin]:
    """Serves on a Unix socket of this host, for an API server of the test's own."""
    cluster.stand_in("a KMS plugin")
    name = next((name for minor, name in _V2_NAMES if cluster.version.at_least(minor)), "v2alpha1")
    with tempfile.TemporaryDirectory(prefix="kubematrix-") as folder:
        socket = Path(folder, "kms.sock")
        plugin = KmsPlugin(socket)
        with serving(socket, plugin._v1() + plugin._v2(name)):
            yield plugin


def envelope(record: bytes) -> Object:
    """The fields of a record in etcd that begins with k8s:enc:kms:v2:NAME:."""
    return Codec(_ENVELOPE).decode(record.split(b":", 5)[5])
