import pytest

from kubematrix.testing import dig

from .ingresses import BETA, V1, list_classes, try_ingress


@pytest.mark.behaviour(
    "networking/ingress-v1",
    default="1.19",
    stable="1.19",
    docs=["https://kubernetes.io/docs/concepts/services-networking/ingress/", "https://kep.k8s.io/1453"],
)
def test_ingress_v1(namespace, observed):
    """networking.k8s.io/v1 MUST serve Ingress and IngressClass, and refuse a path that has no pathType.

    Vendors that skipped 1.19 list it under 1.20.
    """
    untyped = try_ingress(namespace, V1, with_path_type=False)
    if untyped.status == 404:
        assert list_classes(namespace, V1).status == 404
        try_ingress(namespace, BETA, with_path_type=False).require()
        return observed.absent("v1 serves neither, and v1beta1 accepts a path without a type")

    assert untyped.refused("spec.rules[0].http.paths[0].pathType"), untyped
    assert dig(try_ingress(namespace, V1).require(), "spec.rules[0].http.paths[0].backend.service.name") == "web"
    assert list_classes(namespace, V1).require()["kind"] == "IngressClassList"
    return observed.present()
