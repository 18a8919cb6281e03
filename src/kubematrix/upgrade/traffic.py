"""Requests to the cluster's Services, all through the upgrade."""

import ipaddress
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from kubematrix.backends.native.layout import SERVICE_RANGE
from kubematrix.client.reply import Object, dig
from kubematrix.model.deadlines import scaled
from kubematrix.testing.machines import Machine
from kubematrix.upgrade.findings import Requests

MOST_SERVICES = 20
_PAUSE_SECONDS = 0.1
_ANSWER_SECONDS = 5


@dataclass(frozen=True)
class Target:
    service: str
    address: tuple[str, int]
    speaks_http: bool
    """Of any other Service, all that we can ask is that it takes a connection."""

    @classmethod
    def of(cls, service: Object, *, speaks_http: bool = False) -> "Target | None":
        """Its first TCP port, if it has an address of its own and pods behind it."""
        ports = [port["port"] for port in dig(service, "spec.ports", []) if port.get("protocol") == "TCP"]
        address = dig(service, "spec.clusterIP") or "None"
        if not (ports and dig(service, "spec.selector") and address != "None"):
            return None
        if ipaddress.ip_address(address) not in ipaddress.ip_network(SERVICE_RANGE):
            return None
        return cls("{namespace}/{name}".format(**service["metadata"]), (address, ports[0]), speaks_http)

    def failure(self, machine: Machine, seconds: float = _ANSWER_SECONDS) -> str | None:
        try:
            with machine.socket() as connection:
                connection.settimeout(scaled(seconds))
                connection.connect(self.address)
                if self.speaks_http:
                    connection.sendall(b"GET / HTTP/1.0\r\n\r\n")
                    with connection.makefile("rb") as stream:
                        answer = stream.read()
                    if answer.split()[1:2] != [b"200"]:
                        return f"the answer was {answer[:40]!r}"
        except OSError as error:
            return str(error)
        return None


@contextmanager
def requests_to(targets: list[Target], machine: Machine) -> Iterator[list[Requests]]:
    """The counts are final once the `with` has ended."""
    done = threading.Event()

    def keep_asking(target: Target, count: Requests) -> None:
        while not done.wait(_PAUSE_SECONDS if count.sent else 0):
            count.sent += 1
            if failure := target.failure(machine):
                count.failed += 1
                count.first_failure = count.first_failure or failure

    counts = [Requests(service=target.service) for target in targets]
    threads = [
        threading.Thread(target=keep_asking, args=pair, daemon=True) for pair in zip(targets, counts, strict=True)
    ]
    for thread in threads:
        thread.start()
    try:
        yield counts
    finally:
        done.set()
        for thread in threads:
            thread.join()
