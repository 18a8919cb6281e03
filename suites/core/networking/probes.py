"""What a pod must find on the network. The pod itself repeats the probes of probes.sh, as an exec is dear."""

import math
import shlex
from ipaddress import ip_address
from pathlib import Path
from typing import NamedTuple

from kubematrix.testing import scaled

NOTHING = "nothing"
"""No answer came, be it by a refusal or by silence."""
_FUNCTIONS = Path(__file__).with_name("probes.sh").read_text(encoding="utf-8")
_PATIENCE_SECONDS = 2
_EXEC_SECONDS = 10


class Probe(NamedTuple):
    label: str
    wanted: str
    command: tuple


def url(host, port=80, page=""):
    return f"http://[{host}]:{port}/{page}" if ":" in host else f"http://{host}:{port}/{page}"


def get(host, port, wanted):
    return Probe(f"a request to {url(host, port)}", wanted, ("get", url(host, port)))


def size(host, port, page, wanted):
    return Probe(f"the size of {url(host, port, page)}", str(wanted), ("size", url(host, port, page)))


def connect(host, port, wanted):
    return Probe(f"a connection to port {port} of {host}", wanted, ("connect", host, port))


def spread(host, port, wanted):
    """`wanted` is "one" or "several"."""
    return Probe(f"the backends behind 20 requests to {url(host, port)}", wanted, ("spread", url(host, port)))


def send(host, port, wanted, *, among):
    """`wanted` names the one backend, `among` these, that gets the datagrams."""
    pages = [url(backend.address, 8080, "cgi-bin/datagrams") for backend in among]
    return Probe(f"the receiver of UDP to port {port} of {host}", wanted, ("send", host, port, *pages))


def lookup(kind, name, *wanted):
    return Probe(f"a DNS query for the {kind} of {name}", " ".join(sorted(wanted)), ("lookup", kind.lower(), name))


def resolve(name, wanted):
    """`wanted` is an address, or "unknown"."""
    return Probe(f"resolving {name}", wanted, ("resolve", name))


def record_type(address):
    return "A" if ip_address(address).version == 4 else "AAAA"


def ask_by_tcp(server, name, address):
    packed = ip_address(address).packed
    labels = b"".join(bytes([len(label)]) + label.encode() for label in name.split("."))
    # An id, the wish for recursion and one question, which is for an A or AAAA record of the class IN.
    query = bytes.fromhex("4b4d 0100 0001 0000 0000 0000") + labels + bytes([0, 0, 1 if len(packed) == 4 else 28, 0, 1])
    escaped = "".join(f"\\{byte:03o}" for byte in len(query).to_bytes(2, "big") + query)
    record = len(packed).to_bytes(2, "big") + packed
    return Probe(f"a DNS query for {name} over TCP", "answered", ("ask_by_tcp", server, escaped, record.hex()))


def holds(namespace, pod, probes, *, rounds, seconds):
    """Says "held" once all probes have given what they must for so many rounds in a row, or else what one gave."""
    steps = " &&\n".join(shlex.join(map(str, ("expect", one.label, one.wanted, *one.command))) for one in probes)
    patience = math.ceil(scaled(_PATIENCE_SECONDS))
    script = f"{_FUNCTIONS}\npatience={patience}\nround() {{\n{steps}\n}}\nsettle {rounds} {seconds}"
    longest = seconds + 30 + 2 * _PATIENCE_SECONDS * rounds * len(probes)
    output = namespace.exec(pod, script, seconds=longest)
    return (output.stdout or output.stderr).strip()


def expect(namespace, pod, what, *probes, rounds=None, seconds=45):
    """Waits until the probes all hold at once. One lost packet is no silence, so that has to hold twice."""
    rounds = rounds or (2 if any(probe.wanted == NOTHING for probe in probes) else 1)
    namespace.until(
        what,
        lambda: holds(namespace, pod, probes, rounds=rounds, seconds=_EXEC_SECONDS),
        lambda said: said == "held",
        seconds=seconds,
    )
    namespace.api.note("note", f"from the pod {pod}", "\n".join(f"{one.label}: {one.wanted}" for one in probes))
