import pytest

from kubematrix.testing import dig

from .backends import DOCS, FORWARDED, node_address, service, start_together
from .probes import NOTHING, expect, get
from .resolver import CACHED_SECONDS, resolver_of

TYPES = {"to-cluster-ip": "ClusterIP", "to-node-port": "NodePort"}


@pytest.mark.behaviour(
    "core/service-type-change",
    needs=["controllers", "node"],
    uses=(*FORWARDED, "dns"),
    docs=f"{DOCS}service/#publishing-services-service-types",
    seconds=12,
)
def test_service_type_change(cluster, namespace, observed):
    """An ExternalName Service that becomes ClusterIP or NodePort MUST get an address, and carry traffic to its pods.

    Changed back, it must lose its address and node port, and its name must lead to its target, a second Service.
    """
    namespace.create(service("target", "target"))
    backends = (namespace.web_pod(name, labels={"app": name}) for name in ("own", "target"))
    *_, client = start_together(namespace, *backends, namespace.pod("client"))
    alias = {"type": "ExternalName", "externalName": resolver_of(namespace, "client").full_name(namespace, "target")}

    places = []
    for name, kind in TYPES.items():
        before = namespace.create(service(name, **alias))["spec"]
        assert not before.get("clusterIP"), f"an ExternalName Service must have no address, but has {before}"
        change = {"type": kind, "externalName": None, "selector": {"app": "own"}}
        spec = namespace.patch("Service", name, {"spec": change})["spec"]
        address, node_port = spec.get("clusterIP"), dig(spec, "ports[0].nodePort")
        assert address and bool(node_port) == (kind == "NodePort"), f"it lacks the addresses of a {kind}: {spec}"
        places.append((address, 80))
        if node_port:
            places.append((node_address(cluster.get("Node", client.node), address), node_port))
    expect(namespace, "client", "the changed Services to reach their pod", *(get(*place, "own") for place in places))

    for name in TYPES:
        # Before 1.20 the server doesn't clear these by itself.
        cleared = {"clusterIP": "", "ports": service(name)["spec"]["ports"]}
        spec = namespace.patch("Service", name, {"spec": alias | cleared})["spec"]
        kept = spec.get("clusterIP") or spec.get("clusterIPs") or dig(spec, "ports[0].nodePort")
        assert not kept, f"as an ExternalName it must have no address and no node port, but has {spec}"
    expect(
        namespace,
        "client",
        "the names to lead to the target, and the former addresses nowhere",
        *(get(name, 80, "target") for name in TYPES),
        *(get(*place, NOTHING) for place in places),
        seconds=CACHED_SECONDS,
    )
    return observed.present()
