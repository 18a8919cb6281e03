"""Where an API server is, and how to authenticate to it."""

import ssl
from collections.abc import Callable
from dataclasses import dataclass, field

import msgspec


class Credentials(msgspec.Struct, frozen=True):
    """A local cluster's address, and the PEM files of its authority and its administrator."""

    server: str
    authority: str
    certificate: str
    key: str


@dataclass(frozen=True)
class Endpoint:
    server: str
    tls: ssl.SSLContext
    headers: Callable[[], dict[str, str]] = field(default=dict)
    """Called for each request, so that a token can be renewed."""
    proxy: str | None = None
    """The proxy variables are never read behind the caller's back."""
    tls_server_name: str | None = None

    @classmethod
    def local(cls, credentials: Credentials, *, anonymous: bool = False) -> "Endpoint":
        tls = ssl.create_default_context(cafile=credentials.authority)
        if not anonymous:
            tls.load_cert_chain(credentials.certificate, credentials.key)
        return cls(credentials.server, tls)
