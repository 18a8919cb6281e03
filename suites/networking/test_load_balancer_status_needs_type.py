import pytest

from kubematrix.testing import Field, ObjectsWith

from ..samples import service


@pytest.mark.behaviour(
    "networking/load-balancer-status-needs-type",
    default="1.29",
    covers="AllowServiceLBStatusOnNonLB",
    breaking=True,
    affects=ObjectsWith("status.loadBalancer.ingress[]", kind="Service", unless=Field("spec.type", "LoadBalancer")),
    harm="differs",
    remedy="Make the Service a LoadBalancer, or have its controller write elsewhere.",
)
def test_load_balancer_status_needs_type(namespace, observed):
    """A Service that is no LoadBalancer MUST refuse a load balancer's address in its status."""
    made = namespace.create(service()(namespace, "a"))
    status = {"status": {"loadBalancer": {"ingress": [{"hostname": "a.kubematrix.test"}]}}}
    namespace.patch("Service", "a", {"status": {"loadBalancer": {"ingress": []}}}, subresource="status")
    if (reply := namespace.try_patch("Service", "a", status, subresource="status")).ok:
        return observed.absent("the address is stored")
    assert reply.status == 422 and "may only be used when" in reply.message, reply
    observed.affected(made | status, control=made)
    return observed.present()
