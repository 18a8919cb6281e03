"""Reads a Service's EndpointSlices."""

from kubematrix.testing import dig

DOCS = "https://kubernetes.io/docs/concepts/services-networking/endpoint-slices/"
# Reserved for documentation (RFC 5737), so that it leads nowhere.
NOWHERE = "192.0.2.1"
OTHER_NOWHERE = "192.0.2.2"


def slices_of(namespace, service, manager="endpointslice-controller.k8s.io"):
    labels = {"kubernetes.io/service-name": service, "endpointslice.kubernetes.io/managed-by": manager}
    return namespace.list("EndpointSlice", labels=labels) if namespace.serves("EndpointSlice") else []


def endpoints_in(slices):
    return [endpoint for found in slices for endpoint in found.get("endpoints") or []]


def addresses_in(slices):
    return sorted(endpoint["addresses"][0] for endpoint in endpoints_in(slices))


def slices_path(namespace, api_version):
    return f"/apis/{api_version}/namespaces/{namespace.name}/endpointslices"


def wait_for_endpoint(namespace, nodes, **options):
    """The endpoint of the ready pod "web" on a fake node, in the headless Service "web". None if it has no slice."""
    # Made first, so that a slice controller has long given it a slice, if an empty one, when we look for any.
    namespace.create("service.yaml", name="web", cluster_ip="None")
    namespace.create(nodes.pod("web", labels={"app": "web"}, nodeName=nodes.names[0], **options))
    nodes.mark_ready("web", NOWHERE)
    namespace.wait("Endpoints", "web", lambda found: dig(found, "subsets[0].addresses"), "to list the pod")
    if not slices_of(namespace, "web"):
        return None
    return namespace.until(
        "the slices to list the pod as ready",
        lambda: dig(endpoints_in(slices_of(namespace, "web")), "[0]", {}),
        lambda endpoint: dig(endpoint, "conditions.ready"),
    )
