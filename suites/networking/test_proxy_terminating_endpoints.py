import pytest

from kubematrix.testing import dig

from .slices import endpoints_in, slices_of
from .traffic import connect, refusals_on, wait_for_answer

LINGERS = "echo web > /tmp/index.html; httpd -p 8080 -h /tmp; until [ -e /tmp/stop ]; do sleep 1; done"


@pytest.mark.behaviour(
    "networking/proxy-terminating-endpoints",
    gate="ProxyTerminatingEndpoints",
    also_gates="EndpointSliceTerminatingCondition",
    alpha="1.24",
    default="1.26",
    stable="1.28",
    needs=["controllers", "node"],
    docs=[
        "https://kubernetes.io/docs/reference/networking/virtual-ips/#traffic-to-terminating-endpoints",
        "https://kep.k8s.io/1669",
    ],
    seconds=10,
)
def test_proxy_terminating_endpoints(cluster, namespace, observed):
    """A Service whose only pod is terminating, but still serves, MUST send new connections to that pod.

    The gate came in 1.22, at first only for external traffic under the policy Local.
    """

    def is_ready():
        in_slices = any(dig(endpoint, "conditions.ready") for endpoint in endpoints_in(slices_of(namespace, "web")))
        return in_slices or bool(dig(namespace.get("Endpoints", "web"), "subsets[0].addresses"))

    address = namespace.create("service.yaml", name="web")["spec"]["clusterIP"]
    namespace.create(namespace.pod("web", LINGERS, labels={"app": "web"}, terminationGracePeriodSeconds=600))
    namespace.start(namespace.pod("client"))
    backend = namespace.wait_ready("web")["status"]["podIP"]
    try:
        wait_for_answer(namespace, address)
        namespace.delete("Pod", "web")
        namespace.until("the pod to count as ready no more", is_ready, lambda ready: not ready)
        # Once a Service that is made now answers, kube-proxy has seen that.
        later = namespace.create("networking/selectorless-service.yaml", name="later")["spec"]["clusterIP"]
        namespace.create("networking/endpoints.yaml", name="later", address=backend, mirrored=False)
        namespace.create("networking/endpoint-slice.yaml", name="later", address=backend)
        wait_for_answer(namespace, later)
        seen = connect(namespace, address, refusals_on(cluster))
    finally:
        namespace.exec("web", ["touch", "/tmp/stop"])
    if seen == "refused":
        return observed.absent("connections are refused, though the pod still answers")
    assert seen == "answered"
    return observed.present()
