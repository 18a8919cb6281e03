"""Services on an API server of the test's own, whose ranges the test chooses."""

from contextlib import contextmanager

from kubematrix.parts.own_components import own_apiserver

from .forwarding import service

BOTH_FAMILIES = {"service-cluster-ip-range": "10.96.0.0/16,fd00:10:96::/112"}
DUAL_STACK = ["https://kubernetes.io/docs/concepts/services-networking/dual-stack/", "https://kep.k8s.io/563"]


@contextmanager
def own_services(cluster, flags):
    """Yields the server's client, and a function that tries to create a Service there."""
    with own_apiserver(cluster, flags) as server:
        api = server.admin
        api.request("POST", "/api/v1/namespaces", {"metadata": {"name": "own"}}).require()
        # It takes the first address, some time after the server is ready.
        path = "/api/v1/namespaces/default/services/kubernetes"
        cluster.until("the server's own Service", lambda: api.get(path).ok, judged=False)
        yield api, lambda name, **spec: api.request("POST", "/api/v1/namespaces/own/services", service(name, **spec))
