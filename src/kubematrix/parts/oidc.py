"""An OpenID Connect issuer: it publishes its key, and signs whatever claims the test asks for."""

import base64
import json
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import padding, rsa

from kubematrix.parts.https import Server, https_server
from kubematrix.testing import Machine, Object

__all__ = ["Issuer", "oidc_issuer"]

AUDIENCE = "kubematrix"


class Issuer:
    def __init__(self, server: Server, key: rsa.RSAPrivateKey) -> None:
        self._key = key
        self.url = server.url
        self.key_set = json.dumps(_key_set(key))
        """The text that it serves as its keys."""
        self.config: Object = {"url": server.url, "certificateAuthority": server.authority, "audiences": [AUDIENCE]}
        """The `issuer` of an AuthenticationConfiguration's `jwt` entry."""

    def token(self, subject: str, **claims: Any) -> str:
        """An ID token that is valid for an hour. `claims` add to the standard ones, or replace them."""
        claims = {"iss": self.url, "aud": AUDIENCE, "sub": subject, "exp": int(time.time()) + 3600} | claims
        signed = ".".join(base64url(json.dumps(part).encode()) for part in ({"alg": "RS256", "typ": "JWT"}, claims))
        return f"{signed}.{base64url(self._key.sign(signed.encode(), padding.PKCS1v15(), hashes.SHA256()))}"


@contextmanager
def oidc_issuer(machine: Machine) -> Iterator[Issuer]:
    """Serves on the loopback of the API server's machine."""
    key = rsa.generate_private_key(65537, 2048)
    pages: dict[str, Object] = {"/keys": _key_set(key)}
    with https_server(machine, lambda path, sent: pages.get(path)) as server:
        pages["/.well-known/openid-configuration"] = {
            "issuer": server.url,
            "jwks_uri": f"{server.url}/keys",
            "id_token_signing_alg_values_supported": ["RS256"],
        }
        yield Issuer(server, key)


def _key_set(key: rsa.RSAPrivateKey) -> Object:
    public = key.public_key().public_numbers()
    return {"keys": [{"kty": "RSA", "alg": "RS256", "use": "sig", "n": _number(public.n), "e": _number(public.e)}]}


def _number(value: int) -> str:
    return base64url(value.to_bytes((value.bit_length() + 7) // 8))


def base64url(content: bytes) -> str:
    return base64.urlsafe_b64encode(content).decode().rstrip("=")
