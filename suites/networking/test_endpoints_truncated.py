import pytest

from kubematrix.parts.fake_nodes import fake_nodes
from kubematrix.testing import ObjectsWith, dig

from .forwarding import service
from .slices import addresses_in, slices_of

ANNOTATION = "endpoints.kubernetes.io/over-capacity"
PODS, PORTS_EACH = 40, 25
LIMIT = PODS * PORTS_EACH


def size(endpoints):
    return sum(len(dig(subset, "addresses", [])) for subset in dig(endpoints, "subsets", []))


def mark(endpoints):
    return dig(endpoints, "metadata.annotations", {}).get(ANNOTATION)


@pytest.mark.behaviour(
    "networking/endpoints-truncated",
    default="1.22",
    needs=["controllers", "cluster-changes"],
    docs=[
        "https://kubernetes.io/docs/concepts/services-networking/service/#over-capacity-endpoints",
        "https://kep.k8s.io/752",
    ],
    breaking=True,
    affects=ObjectsWith(f'metadata.annotations."{ANNOTATION}"', "warning|truncated", kind="Endpoints"),
    harm="differs",
    remedy="Read EndpointSlices for Services with over 1,000 backends.",
    seconds=8,
)
def test_endpoints_truncated(cluster, namespace, observed):
    """Endpoints MUST be cut to 1,000 addresses and marked as truncated once there are more, while the slices keep all.

    The limit counts an address once in each subset. So 40 pods stand for 1,000: each has 25 of the Service's 40 named
    ports, and no two ports have the same pods.
    """
    ports = [
        {"name": f"port-{number}", "port": 8000 + number, "targetPort": f"port-{number}"} for number in range(PODS)
    ]

    with fake_nodes(cluster, namespace) as nodes:

        def add(number, count):
            chosen = (ports[(number + step) % PODS] for step in range(count))
            container = {"ports": [{"name": port["name"], "containerPort": port["port"]} for port in chosen]}
            pod = nodes.pod(f"pod-{number}", labels={"app": "many"}, nodeName=nodes.names[0], container=container)
            # Reserved for documentation. The Service is headless, so no node gets rules for them.
            nodes.mark_ready(namespace.create(pod)["metadata"]["name"], f"198.51.100.{number + 1}")

        with namespace.api.unrecorded():
            for number in range(PODS):
                add(number, PORTS_EACH)
        # Made only now, or each pod would cause an update.
        namespace.create(service("many", clusterIP="None", ports=ports, selector={"app": "many"}))
        full = namespace.wait("Endpoints", "many", lambda found: size(found) == LIMIT, f"to have {LIMIT} addresses")
        assert mark(full) != "truncated", "it is marked with nothing left out"
        add(PODS, 1)
        over = namespace.wait(
            "Endpoints", "many", lambda found: size(found) > LIMIT or mark(found) == "truncated", "to go over the limit"
        )
        if size(over) == LIMIT + 1 and mark(over) in (None, "warning"):
            return observed.absent(f"all {LIMIT + 1} are there, with the mark {mark(over)}")
        assert (size(over), mark(over)) == (LIMIT, "truncated")
        namespace.until(
            "the slices to list every pod",
            lambda: len(set(addresses_in(slices_of(namespace, "many")))),
            lambda count: count == PODS + 1,
        )
    observed.affected(over, control=full)
    return observed.present()
