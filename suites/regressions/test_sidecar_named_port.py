import pytest

from kubematrix.testing import KnownBug

from .checks import pull
from .workloads import parked_pod


@pytest.mark.behaviour(
    "regressions/sidecar-named-port",
    gate="SidecarContainers",
    alpha="1.28",
    default="1.29",
    stable="1.33",
    needs=["controllers"],
    docs=pull(128850),
    known=KnownBug(
        versions="1.29..1.32",
        symptom="sidecar's port is missing",
        reason="The EndpointSlice controller doesn't look for named ports in sidecar containers.",
        link=pull(128850),
        measured="1.32.2",
    ),
)
def test_sidecar_named_port(namespace, observed):
    """A Service's named target port MUST be found in a sidecar container."""
    pod = parked_pod(
        namespace, "web", labels={"app": "web"}, container={"ports": [{"name": "main", "containerPort": 8080}]}
    )
    sidecar = {"name": "sidecar", "restartPolicy": "Always", "ports": [{"name": "side", "containerPort": 9090}]}
    pod["spec"]["initContainers"] = [pod["spec"]["containers"][0] | sidecar]
    reply = namespace.try_create(pod)
    if reply.dropped("spec.initContainers[0].restartPolicy"):
        return observed.absent("the init container's restartPolicy was dropped")
    reply.require()
    namespace.patch(
        "Pod", "web", {"status": {"podIP": "192.0.2.1", "podIPs": [{"ip": "192.0.2.1"}]}}, subresource="status"
    )
    ports = [{"name": "main", "port": 80, "targetPort": "main"}, {"name": "side", "port": 90, "targetPort": "side"}]
    # Only this makes the controller publish a pod that is on no node.
    spec = {"clusterIP": "None", "selector": {"app": "web"}, "ports": ports, "publishNotReadyAddresses": True}
    namespace.create({"kind": "Service", "metadata": {"name": "web"}, "spec": spec})

    def published():
        slices = namespace.list("EndpointSlice", labels={"kubernetes.io/service-name": "web"})
        return {port["name"]: port["port"] for found in slices for port in found["ports"] or []}

    found = namespace.until("the pod's ports to be published", published)
    assert found != {"main": 8080}, "the sidecar's port is missing from the EndpointSlice"
    assert found == {"main": 8080, "side": 9090}
    return observed.present()
