import pytest

from .balancers import CLASS, DOCS, balancer

FIELD = "spec.loadBalancerClass"


@pytest.mark.behaviour(
    "networking/load-balancer-class",
    gate="ServiceLoadBalancerClass",
    alpha="1.21",
    default="1.22",
    stable="1.24",
    needs=["cluster-changes"],
    docs=[f"{DOCS}#load-balancer-class", "https://kep.k8s.io/1959"],
)
def test_load_balancer_class(namespace, observed):
    """A LoadBalancer Service MUST keep its loadBalancerClass and refuse a change to it, and no other type may have one.

    That a cloud's controller then leaves the Service alone is not judged.
    """
    created = namespace.try_create(balancer("own"))
    changed = namespace.try_patch("Service", "own", {"spec": {"loadBalancerClass": f"{CLASS}-other"}})
    inner = namespace.try_create(balancer("inner", type="ClusterIP"))
    if all(reply.dropped(FIELD) for reply in (created, changed, inner)):
        return observed.absent("the class is dropped in every case")
    assert created.require()["spec"]["loadBalancerClass"] == CLASS
    assert changed.refused(FIELD, "may not change"), changed
    assert inner.refused(FIELD, "may only be used"), inner
    return observed.present()
