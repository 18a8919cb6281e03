"""Endpoints and EndpointSlices, read alike."""

from typing import NamedTuple

from kubematrix.testing import dig

STABLE_SLICES = "discovery.k8s.io/v1/EndpointSlice"
"""Where this is served, slices can't be turned off. So no test then needs the deprecated Endpoints to tell."""


class Listing(NamedTuple):
    """A target is an address, a port's name and its number."""

    service: str
    ready: tuple
    unready: tuple


def _targets(addresses, ports):
    return [(address, port.get("name"), port["port"]) for address in addresses for port in ports or []]


def in_endpoints(found):
    def under(field):
        subsets = dig(found, "subsets", [])
        each = (_targets([one["ip"] for one in dig(subset, field, [])], subset.get("ports")) for subset in subsets)
        return tuple(target for targets in each for target in targets)

    return Listing(found["metadata"]["name"], under("addresses"), under("notReadyAddresses"))


def in_slice(found):
    def being(ready):
        chosen = (one for one in dig(found, "endpoints", []) if dig(one, "conditions.ready", True) == ready)
        return tuple(_targets([one["addresses"][0] for one in chosen], found.get("ports")))

    return Listing(dig(found, "metadata.labels", {}).get("kubernetes.io/service-name"), being(True), being(False))
