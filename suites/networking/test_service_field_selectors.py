import pytest

from ..samples import service


@pytest.mark.behaviour("networking/service-field-selectors", default="1.31")
def test_service_field_selectors(namespace, observed):
    """A list of Services MUST be filtered by spec.clusterIP and by spec.type."""
    namespace.create(service(clusterIP="None")(namespace, "headless"))
    namespace.create(
        service(type="ExternalName", externalName="kubernetes.default.svc.cluster.local")(namespace, "alias")
    )
    replies = [
        namespace.api.get(namespace.path("Service"), params={"fieldSelector": selector})
        for selector in ("spec.clusterIP=None", "spec.type=ExternalName")
    ]
    if all(reply.status == 400 and "not a known field selector" in reply.message for reply in replies):
        return observed.absent("both selectors are refused")
    assert [[one["metadata"]["name"] for one in reply.require()["items"]] for reply in replies] == [
        ["headless"],
        ["alias"],
    ]
    return observed.present()
