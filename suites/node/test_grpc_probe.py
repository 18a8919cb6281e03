import pytest

from kubematrix.parts.grpc_services import health_service
from kubematrix.testing import has_condition

NO_HANDLER = "missing probe handler"


@pytest.mark.behaviour(
    "node/grpc-probe",
    gate="GRPCContainerProbe",
    alpha="1.23",
    default="1.24",
    stable="1.27",
    wants_node=True,
    docs="https://kep.k8s.io/2727",
    seconds=8,
)
def test_grpc_probe(cluster, namespace, observed):
    """A pod with a grpc readiness probe MUST be ready exactly while the service that it names is SERVING.

    The pod is in its node's network, where the test serves the health checks.
    """

    def pod(port, **spec):
        probe = {"grpc": {"port": port, "service": "shop"}, "periodSeconds": 1, "timeoutSeconds": 30}
        return namespace.pod("a", container={"readinessProbe": probe | {"failureThreshold": 1}}, **spec)

    def told(words):
        return any(words in event["message"] for event in namespace.events("a"))

    reply = namespace.try_create(pod(9000), dry_run=True)
    if reply.refused("spec.containers[0].readinessProbe", "must specify a handler"):
        return observed.absent("the handler is discarded, and the probe has none left")
    reply.require()
    observed.present_so_far("node", "machines")

    node = cluster.nodes()[0]
    name = node["metadata"]["name"]
    address = next(entry["address"] for entry in node["status"]["addresses"] if entry["type"] == "InternalIP")
    serving = {"shop"}
    with health_service(cluster.machine(name), address, serving.__contains__) as port:
        namespace.create(pod(port, nodeName=name, hostNetwork=True))
        namespace.until("a probe", lambda: has_condition(namespace.get("Pod", "a"), "Ready") or told(NO_HANDLER))
        if told(NO_HANDLER):
            namespace.delete("Pod", "a")
            return observed.absent("the API server keeps the handler, but the kubelet doesn't know it")
        serving ^= {"shop", ""}
        namespace.wait("Pod", "a", lambda found: not has_condition(found, "Ready"), "to be unready")
        namespace.until("an event with the service's answer", lambda: told("NOT_SERVING"))
        serving.add("shop")
        namespace.wait_ready("a", judged=True)
        namespace.delete("Pod", "a")
    return observed.present()
