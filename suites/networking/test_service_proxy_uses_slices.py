import pytest

from kubematrix.testing import Field, ObjectsWith

from ..tables import NEVER_SEEN
from .proxying import UNMIRRORED


@pytest.mark.behaviour(
    "networking/service-proxy-uses-slices",
    default="1.37",
    needs=["node"],
    follows="control-plane",
    docs=["https://kep.k8s.io/4974", "https://github.com/kubernetes/kubernetes/pull/134860"],
    breaking=True,
    # The API server has only ever proxied to addresses that name their pod.
    affects=ObjectsWith(UNMIRRORED.path, "true", kind="Endpoints", also=Field("subsets[].addresses[].targetRef")),
    harm="differs",
    remedy="Write EndpointSlices for the Services that are reached through services/proxy.",
    unverified=NEVER_SEEN,
    seconds=5,
)
def test_service_proxy_uses_slices(namespace, observed):
    """The API server's services/proxy MUST find a Service's pods by EndpointSlices, and no longer by Endpoints."""
    address = namespace.start(namespace.web_pod("web"))["status"]["podIP"]
    target = {"targetRef": {"kind": "Pod", "namespace": namespace.name, "name": "web"}}
    for name in ("by-slice", "by-endpoints", "by-both"):
        namespace.create("networking/selectorless-service.yaml", name=name)
        if name != "by-endpoints":
            piece = namespace.render("networking/endpoint-slice.yaml", name=name, address=address)
            piece["endpoints"][0] |= target
            namespace.create(piece)
        if name != "by-slice":
            endpoints = namespace.render("networking/endpoints.yaml", name=name, address=address, mirrored=False)
            endpoints["subsets"][0]["addresses"][0] |= target
            namespace.create(endpoints)

    def answers(name):
        reply = namespace.api.get(namespace.path("Service", f"{name}:http", "proxy/"))
        # Where there is no Endpoints object, the 404 names the Service.
        if f'"{name}" not found' in reply.message or "no endpoints available" in reply.message:
            return False
        return reply.text == "web\n" or reply

    # It was made last, so the API server knows of the other two once it answers.
    namespace.until(
        "the control Service to answer", lambda: answers("by-both"), lambda seen: seen is True, judged=False
    )
    seen = {name: answers(name) for name in ("by-slice", "by-endpoints")}
    if seen == {"by-slice": False, "by-endpoints": True}:
        return observed.absent("only the Service that is backed by Endpoints answers")
    assert seen == {"by-slice": True, "by-endpoints": False}
    unmirrored = namespace.get("Endpoints", "by-endpoints")
    observed.affected(unmirrored, control=unmirrored | {"metadata": {"name": "mirrored"}})
    return observed.present()
