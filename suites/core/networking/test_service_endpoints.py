import statistics
import time

import pytest

from kubematrix.testing import dig, scaled

from ..workloads.pods import GATED, having, set_gate
from ..workloads.states import Watch
from .backends import DOCS, service, start
from .endpoints import STABLE_SLICES, in_endpoints, in_slice

MARKER = {"needs": ["controllers", "node"], "follows": "control-plane", "seconds": 10}
PORTS = [{"name": "http", "port": 80, "targetPort": "web"}, {"name": "admin", "port": 81, "targetPort": 9090}]
SERVICES = 30


def pod(namespace, name, app, port, **options):
    container = {"ports": [{"name": "web", "containerPort": port}]}
    return namespace.pod(name, labels={"app": app}, container=container, **options)


def targets(address, port):
    return {(address, "http", port), (address, "admin", 9090)}


def wait_listed(listings, what, ready=frozenset(), unready=frozenset()):
    def is_listed(state):
        own = having(state, service="web")
        seen = {target for one in own for target in one.ready}, {target for one in own for target in one.unready}
        return own and seen == (ready, unready)

    listings.wait(f"the Service to list {what}: ready {sorted(ready)}, not ready {sorted(unready)}", is_listed, 45)


def check_following(namespace, listings):
    """Leaves a ready pod with the label app=other."""
    namespace.create(service("web", "web", ports=PORTS))
    wait_listed(listings, "nothing at first")
    namespace.create(pod(namespace, "late", "web", 8082, **GATED))
    stranger, early = start(namespace, pod(namespace, "stranger", "other", 8080), pod(namespace, "early", "web", 8081))
    late = namespace.wait("Pod", "late", lambda one: dig(one, "status.phase") == "Running", "to run", judged=False)
    first, second = targets(early.address, 8081), targets(late["status"]["podIP"], 8082)

    wait_listed(listings, "both pods", ready=first, unready=second)
    set_gate(namespace, "late", True)
    wait_listed(listings, "both pods as ready", ready=first | second)
    namespace.patch("Pod", "early", {"metadata": {"labels": {"app": "released"}}})
    wait_listed(listings, "the pod that kept its label", ready=second)
    namespace.delete("Pod", "late")
    wait_listed(listings, "nothing, as its last pod is deleted")
    namespace.delete("Service", "web")
    listings.wait("the deleted Service's endpoints to be gone", lambda state: not state, 45)

    listed = {address for one in listings.ever() for address, _, _ in one.ready + one.unready}
    assert stranger.address not in listed, f"a pod with other labels, at {stranger.address}, was listed among {listed}"


def check_delays(namespace, observed, listings):
    """The Services are headless, so they take no address and give the nodes no work."""
    created = {}
    for name in (f"many-{number}" for number in range(SERVICES)):
        created[name] = time.monotonic()
        namespace.create(service(name, "other", clusterIP="None"))
    listings.wait(
        f"an endpoint for each of {SERVICES} new Services",
        lambda state: {one.service for one in state if one.ready} == set(created),
        50,
    )
    filled = {one.service: at for at, state in reversed(listings.history) for one in state if one.ready}
    delays = [filled[name] - began for name, began in created.items()]
    median, longest = round(statistics.median(delays), 2), round(max(delays), 2)
    observed.note("the seconds until a new Service has its endpoint", {"median": median, "longest": longest})
    assert median < scaled(20) and longest < scaled(50), (
        f"endpoints must come in under 20 s at the median and 50 s at worst, but took {median} s and {longest} s"
    )


@pytest.mark.behaviour(
    "core/service-endpoints",
    **MARKER,
    uses=("endpoint-controllers", "scheduler", "watches"),
    docs=f"{DOCS}service/#endpoints",
)
def test_service_endpoints(namespace, observed):
    """A Service's Endpoints MUST start empty, follow its own pods with each named port resolved, and go with it.

    Of 30 new Services, half must have theirs within 20 s, and all within 50 s.
    """
    with Watch(namespace, "Endpoints", in_endpoints) as listings:
        check_following(namespace, listings)
        check_delays(namespace, observed, listings)
    return observed.present()


@pytest.mark.behaviour(
    "core/service-endpoints-slices",
    gate="EndpointSlice",
    alpha="1.17",
    default="1.18",
    stable="1.21",
    **MARKER,
    uses=("endpoint-controllers", "scheduler", "watches", "garbage-collector"),
    docs=f"{DOCS}endpoint-slices/",
)
def test_service_endpoints_slices(namespace, observed):
    """A Service's EndpointSlices MUST start empty, follow its own pods with each named port resolved, and go with it.

    Of 30 new Services, half must have theirs within 20 s, and all within 50 s.
    """
    if not namespace.serves(STABLE_SLICES):
        # A slice controller would have given the Service an empty slice long before its pod is ready.
        namespace.create(service("trial", "trial", clusterIP="None"))
        start(namespace, pod(namespace, "trial", "trial", 8080))
        namespace.wait("Endpoints", "trial", lambda found: in_endpoints(found).ready, "to list the pod", seconds=45)
        if not namespace.list("EndpointSlice"):
            return observed.absent("a Service gets Endpoints, and no slice")
        namespace.delete("Service", "trial")
    with Watch(namespace, "EndpointSlice", in_slice) as listings:
        check_following(namespace, listings)
        check_delays(namespace, observed, listings)
    return observed.present()
