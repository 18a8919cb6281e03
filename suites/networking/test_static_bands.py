import pytest

from kubematrix.testing import dig

from ..tables import row
from .own_services import own_services

RANGES = {"service-cluster-ip-range": "10.96.0.0/26", "service-node-port-range": "30000-30063"}
ROWS = [
    row(
        "networking/cluster-ip-static-band",
        "The first 16 addresses of a /26 service range MUST be given only on request, or once the others are taken.",
        "1.25",
        lambda place: {"clusterIP": f"10.96.0.{place + 1}"} if place else {},
        lambda made: int(made["spec"]["clusterIP"].rpartition(".")[2]) - 1,
        gate="ServiceIPStaticSubrange",
        alpha="1.24",
        stable="1.26",
        kep=3070,
        needs=["binaries"],
        apart=True,
        seconds=10,
    ),
    row(
        "networking/node-port-static-band",
        "The first 16 of a range of 64 node ports MUST be given only on request, or once the others are taken.",
        "1.28",
        lambda place: {"type": "NodePort", "ports": [{"port": 80, "nodePort": place and 30000 + place}]},
        lambda made: dig(made, "spec.ports[0].nodePort") - 30000,
        gate="ServiceNodePortStaticSubrange",
        alpha="1.27",
        stable="1.29",
        kep=3668,
        needs=["binaries"],
        apart=True,
        seconds=10,
    ),
]
BAND, ASKED = 16, 7
# Without a band, this many draws all miss it less than once in a billion times.
DRAWS = 44


@pytest.mark.parametrize(("asking", "place_of"), ROWS)
def test_static_band(cluster, observed, asking, place_of):
    """A place is counted from the range's first usable value. The range has 62 addresses, or 64 ports."""
    with own_services(cluster, RANGES) as (api, try_create):
        assert place_of(try_create("asked", **asking(ASKED)).require()) == ASKED
        with api.unrecorded():
            places = [place_of(try_create(f"web-{number}", **asking(None)).require()) for number in range(DRAWS + 10)]
    observed.note("the places that were given, in order", str(places))
    if early := [place for place in places[:DRAWS] if place < BAND]:
        return observed.absent(f"{len(early)} of the first {DRAWS} are in the band")
    assert len(set(places)) == len(places) and min(places) < BAND, places
    return observed.present()
