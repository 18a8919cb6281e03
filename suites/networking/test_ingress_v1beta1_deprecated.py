import pytest

from .ingresses import BETA, EXTENSIONS, GUIDE, V1, list_classes, try_ingress


@pytest.mark.behaviour(
    "networking/ingress-v1beta1-deprecated",
    gate="WarningHeaders",
    default="1.19",
    until="1.22",
    docs=[f"{GUIDE}#ingress-v122", "https://kep.k8s.io/1693"],
)
def test_ingress_v1beta1_deprecated(namespace, observed):
    """The beta versions of Ingress and IngressClass MUST work, with a warning that they are unavailable in 1.22.

    Vendors that skipped 1.19 list it under 1.20. extensions/v1beta1 never had IngressClass.
    """

    def warns(reply):
        return any("unavailable in v1.22+" in warning for warning in reply.warnings)

    ingresses = [try_ingress(namespace, api_version) for api_version in (EXTENSIONS, BETA)]
    replies = [*ingresses, list_classes(namespace, BETA)]
    if all(reply.status == 404 for reply in replies):
        try_ingress(namespace, V1).require()
        return observed.absent("the beta versions are gone, and there is nothing to warn of")

    assert all(reply.ok for reply in ingresses), ingresses
    if not any(map(warns, replies)):
        return observed.absent("the beta versions work, with no warning")

    assert all(reply.ok and warns(reply) for reply in replies), [(reply, reply.warnings) for reply in replies]
    current = try_ingress(namespace, V1)
    assert current.ok and not warns(current), current
    return observed.present()
