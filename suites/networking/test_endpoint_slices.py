import pytest

from kubematrix.testing import dig

CONTROLLER = "endpointslice-controller.k8s.io"


@pytest.mark.behaviour(
    "networking/endpoint-slices",
    gate="EndpointSlice",
    alpha="1.17",
    default="1.18",
    stable="1.21",
    needs=["controllers", "node"],
    follows="control-plane",
    docs=["https://kubernetes.io/docs/concepts/services-networking/endpoint-slices/", "https://kep.k8s.io/752"],
    seconds=8,
)
def test_endpoint_slices(namespace, observed):
    """A Service's EndpointSlices MUST follow its pods as they become ready and go away, and traffic MUST reach the pod.

    On 1.17 the API is served but nothing fills it, so discovery proves nothing.
    """

    def readiness():
        """Each address in the controller's slices, and whether it is ready. None while there is no slice."""
        labels = {"kubernetes.io/service-name": "web", "endpointslice.kubernetes.io/managed-by": CONTROLLER}
        slices = namespace.list("EndpointSlice", labels=labels) if namespace.serves("EndpointSlice") else []
        endpoints = [endpoint for found in slices for endpoint in found.get("endpoints") or []]
        return {entry["addresses"][0]: dig(entry, "conditions.ready") for entry in endpoints} if slices else None

    namespace.create("service.yaml", name="web")
    probe = {"readinessProbe": {"exec": {"command": ["test", "-e", "/tmp/ready"]}, "periodSeconds": 1}}
    namespace.create(namespace.web_pod("web", labels={"app": "web"}, container=probe))
    namespace.start(namespace.pod("client"))
    namespace.wait("Pod", "web", lambda pod: dig(pod, "status.phase") == "Running", "to run")
    address = namespace.wait("Pod", "web", lambda pod: dig(pod, "status.podIP"), "to have an address")["status"][
        "podIP"
    ]
    namespace.wait("Endpoints", "web", lambda found: dig(found, "subsets[0].notReadyAddresses"), "to list the pod")
    if readiness() is not None:
        namespace.until("the slices to list the pod as not ready", readiness, lambda seen: seen == {address: False})

    assert namespace.exec("web", ["touch", "/tmp/ready"]).ok
    namespace.wait("Endpoints", "web", lambda found: dig(found, "subsets[0].addresses"), "to list the pod as ready")
    url = "http://web/"
    namespace.until(
        "an answer through the Service",
        lambda: namespace.fetch("client", url).stdout,
        lambda text: text == "web\n",
        seconds=30,
    )
    if readiness() is None:
        return observed.absent("Endpoints followed the pod and carried traffic, with no slice")

    namespace.until("the slices to list the pod as ready", readiness, lambda seen: seen == {address: True})
    namespace.delete("Pod", "web")
    namespace.until("the slices to drop the pod", readiness, lambda seen: not seen)
    return observed.present()
