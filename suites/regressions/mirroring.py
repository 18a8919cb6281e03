"""The EndpointSlice that mirrors the Endpoints of a Service with no selector."""

NO_CONTROLLER = "there is no mirroring controller, and no slice was made"


def mirrors(namespace, name):
    if not namespace.serves("EndpointSlice"):
        return []
    labels = {
        "kubernetes.io/service-name": name,
        "endpointslice.kubernetes.io/managed-by": "endpointslicemirroring-controller.k8s.io",
    }
    return namespace.list("EndpointSlice", labels=labels)


def mirrored_slice(namespace, name, annotations=None):
    """Makes the Service and its Endpoints. Returns None where the release has no such controller."""
    for thing in namespace.render_all(
        "regressions/selectorless-service.yaml", name=name, annotations=annotations or {}
    ):
        namespace.create(thing)
    if namespace.find("ClusterRole", "system:controller:endpointslicemirroring-controller"):
        return namespace.until(f"the mirror of {name}", lambda: mirrors(namespace, name))[0]
    namespace.create("service.yaml", name="control", cluster_ip="None")
    namespace.wait("Endpoints", "control")
    assert not mirrors(namespace, name)
    return None
