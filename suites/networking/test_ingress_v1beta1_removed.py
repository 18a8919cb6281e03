import pytest

from kubematrix.testing import ApiVersion

from .ingresses import BETA, EXTENSIONS, GUIDE, V1, try_ingress


@pytest.mark.behaviour(
    "networking/ingress-v1beta1-removed",
    default="1.22",
    docs=[f"{GUIDE}#ingress-v122", "https://kep.k8s.io/1453"],
    breaking=True,
    affects=[ApiVersion(version, ("Ingress",)) for version in (EXTENSIONS, BETA)],
    remedy="Use networking.k8s.io/v1, where each path has a pathType and a backend names service.name and "
    "service.port.",
)
def test_ingress_v1beta1_removed(namespace, observed):
    """extensions/v1beta1 and networking.k8s.io/v1beta1 MUST no longer serve Ingress, while v1 does.

    Some vendors' notes say that they go "after 1.22". They are gone in 1.22.
    """
    replies = [try_ingress(namespace, api_version) for api_version in (EXTENSIONS, BETA)]
    if all(reply.ok for reply in replies):
        return observed.absent("both beta versions accept an Ingress")

    assert all(reply.status == 404 for reply in replies), replies
    try_ingress(namespace, V1).require()
    *old, new = (namespace.render("networking/ingress.yaml", api_version=one) for one in (EXTENSIONS, BETA, V1))
    observed.affected(*old, control=new)
    return observed.present()
