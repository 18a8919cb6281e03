"""Finds out whether kube-proxy takes its backends from EndpointSlices or from Endpoints."""

from kubematrix.testing import Field, ObjectsWith, dig

CONFIRMATIONS = 3
UNMIRRORED = ObjectsWith(
    'metadata.labels."endpointslice.kubernetes.io/skip-mirror"',
    "true",
    kind="Endpoints",
    unless=Field("metadata.name", "kubernetes"),
)
"""The API server's own Endpoints have the label too, and a slice beside them."""
SLICES = {"by-slice": "answered", "by-endpoints": "refused"}
ENDPOINTS = {"by-slice": "refused", "by-endpoints": "answered"}


def observe_source_of_backends(namespace, observed, connect):
    """`connect` takes a Service's address, and returns "answered", "refused" or what else it saw."""
    web = namespace.start(namespace.web_pod("web", nodeSelector={"kubernetes.io/os": "linux"}))
    backend = dig(web, "status.podIP")

    def service(name, *, with_slice, with_endpoints):
        address = namespace.create("networking/selectorless-service.yaml", name=name)["spec"]["clusterIP"]
        if with_slice:
            namespace.create("networking/endpoint-slice.yaml", name=name, address=backend)
        if with_endpoints:
            namespace.create("networking/endpoints.yaml", name=name, address=backend, mirrored=False)
        return address

    addresses = {
        "by-slice": service("by-slice", with_slice=True, with_endpoints=False),
        "by-endpoints": service("by-endpoints", with_slice=False, with_endpoints=True),
    }
    # It is made last, so once it answers, kube-proxy has seen the other two.
    control = service("by-both", with_slice=True, with_endpoints=True)
    namespace.until("the control Service to answer", lambda: connect(control), lambda seen: seen == "answered")
    seen = namespace.until(
        "one Service to answer, and the other to refuse",
        lambda: {name: connect(address) for name, address in addresses.items()},
        lambda seen: seen in (SLICES, ENDPOINTS),
        seconds=45,
    )
    for _ in range(CONFIRMATIONS):  # one lost connection is no refusal
        namespace.until("the control Service to answer", lambda: connect(control) == "answered", judged=False)
        silent = next(name for name, answer in seen.items() if answer == "refused")
        assert connect(addresses[silent]) != "answered", "kube-proxy routes by both sources"
    if seen == ENDPOINTS:
        return observed.absent("only the Service that is backed by Endpoints answers")
    unmirrored = namespace.get("Endpoints", "by-endpoints")
    observed.affected(unmirrored, control=unmirrored | {"metadata": {"name": "mirrored"}})
    observed.affected(control=unmirrored | {"metadata": unmirrored["metadata"] | {"name": "kubernetes"}})
    return observed.present()
