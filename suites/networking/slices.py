"""Reads a Service's EndpointSlices."""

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
