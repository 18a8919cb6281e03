"""A signer of service account tokens that keeps the key out of the API server."""

import json
import secrets
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import padding, rsa

from kubematrix.parts.oidc import base64url
from kubematrix.parts.rpc import Handlers, Method, Shape, serving
from kubematrix.testing import Cluster, Object

__all__ = ["TokenSigner", "token_signer"]

_KEYS: Shape = {
    "keys": (1, [{"id": (1, str), "key": (2, bytes)}]),
    "time": (2, {"seconds": (1, int)}),
    "refresh": (3, int),
}


@dataclass(frozen=True)
class TokenSigner:
    flags: dict[str, str | None]
    """For `own_apiserver`: they name the signer, and take away the server's own keys."""
    key_id: str
    signatures: list[str]
    """The last part of each token that it signed."""


@contextmanager
def token_signer(cluster: Cluster) -> Iterator[TokenSigner]:
    """Serves on a Unix socket of this host, for an API server of the test's own."""
    cluster.stand_in("a signer of tokens")
    key, key_id = rsa.generate_private_key(65537, 2048), secrets.token_hex(4)
    public = key.public_key().public_bytes(serialization.Encoding.DER, serialization.PublicFormat.SubjectPublicKeyInfo)
    header = base64url(json.dumps({"alg": "RS256", "typ": "JWT", "kid": key_id}).encode())
    signatures: list[str] = []

    def sign(request: Object) -> Object:
        signature = base64url(key.sign(f"{header}.{request['claims']}".encode(), padding.PKCS1v15(), hashes.SHA256()))
        signatures.append(signature)
        return {"header": header, "signature": signature}

    def keys(_: Object) -> Object:
        return {"keys": [{"id": key_id, "key": public}], "time": {"seconds": int(time.time())}, "refresh": 3600}

    handlers: Handlers = []
    for service in ("/v1alpha1.ExternalJWTSigner", "/v1.ExternalJWTSigner"):
        handlers += [
            (Method(f"{service}/Sign", {"claims": (1, str)}, {"header": (1, str), "signature": (2, str)}), sign),
            (Method(f"{service}/FetchKeys", {}, _KEYS), keys),
            (Method(f"{service}/Metadata", {}, {"lifetime": (1, int)}), lambda _: {"lifetime": 86400}),
        ]
    with tempfile.TemporaryDirectory(prefix="kubematrix-") as folder:
        socket = Path(folder, "signer.sock")
        flags = {
            "service-account-signing-endpoint": str(socket),
            "service-account-key-file": None,
            "service-account-signing-key-file": None,
        }
        with serving(socket, handlers):
            yield TokenSigner(flags, key_id, signatures)
