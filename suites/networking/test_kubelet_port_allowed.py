import pytest

from .balancers import DOCS, balancer

KUBELET_PORT = 10250


@pytest.mark.behaviour("networking/kubelet-port-allowed", default="1.33", docs=f"{DOCS}#loadbalancer")
def test_kubelet_port_allowed(namespace, observed):
    """A LoadBalancer Service MUST be allowed the port 10250, which kubelets listen on."""

    def dry_run(port):
        # No balancer may really be made for this port. A dry run is a 500 while a ServiceCIDR is being deleted.
        return namespace.until(
            "a dry run to be given an address",
            lambda: namespace.try_create(balancer("web", ports=[{"port": port}]), dry_run=True),
            lambda reply: "allocate" not in reply.message,
            judged=False,
        )

    dry_run(KUBELET_PORT + 1).require()
    reply = dry_run(KUBELET_PORT)
    if reply.refused("spec.ports", "used by kubelet"):
        return observed.absent("it is refused, though the next port is accepted")
    assert reply.require()["spec"]["ports"][0]["port"] == KUBELET_PORT
    return observed.present()
