import pytest

from kubematrix.testing import ApiVersion

from .ingresses import BETA, GUIDE, V1, list_classes, try_ingress


@pytest.mark.behaviour(
    "networking/ingress-class-v1beta1-removed",
    default="1.22",
    docs=[f"{GUIDE}#ingressclass-v122", "https://kep.k8s.io/1453"],
    breaking=True,
    affects=ApiVersion(BETA, ("IngressClass",)),
    remedy="Use networking.k8s.io/v1.",
)
def test_ingress_class_v1beta1_removed(namespace, observed):
    """networking.k8s.io/v1beta1 MUST no longer serve IngressClass, while v1 does."""
    beta, current = list_classes(namespace, BETA), list_classes(namespace, V1)
    if beta.ok:
        return observed.absent("v1beta1 serves it")

    assert beta.status == 404, beta
    if current.status == 404:
        try_ingress(namespace, BETA).require()
        return observed.absent("there is no IngressClass yet, and v1beta1 still serves Ingress")
    assert current.require()["kind"] == "IngressClassList"
    observed.affected({"apiVersion": BETA, "kind": "IngressClass"}, control={"apiVersion": V1, "kind": "IngressClass"})
    return observed.present()
