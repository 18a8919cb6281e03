import itertools

import pytest

from .slices import NOWHERE

FIELDS = {"loadBalancerIP": NOWHERE, "externalIPs": [NOWHERE], "sessionAffinity": "ClientIP"}


@pytest.mark.behaviour(
    "networking/headless-service-warnings",
    default="1.34",
    docs="https://kubernetes.io/docs/concepts/services-networking/service/#headless-services",
)
def test_headless_service_warnings(namespace, observed):
    """A headless Service MUST be accepted with a warning for each of loadBalancerIP, externalIPs and sessionAffinity.

    1.34.0 also warns of sessionAffinity where none was set. That regression is not judged here.
    """
    numbers = itertools.count()

    def warnings(**spec):
        # No dry run: that takes its address from any ServiceCIDR, and fails if another test is deleting that one.
        service = namespace.render("service.yaml", name=f"web-{next(numbers)}")
        service["spec"] |= spec
        reply = namespace.try_create(service)
        reply.require()
        # Upstream writes one of the fields with a capital.
        return [text.lower() for text in reply.warnings if "headless" in text]

    # With externalIPs, every node's proxy would claim that address.
    assert not warnings(loadBalancerIP=NOWHERE, sessionAffinity="ClientIP"), (
        "a Service with an address was warned as a headless one"
    )
    seen = {field: warnings(clusterIP="None", **{field: value}) for field, value in FIELDS.items()}
    if not any(seen.values()):
        return observed.absent("each was accepted with no warning")

    for field, texts in seen.items():
        assert f"spec.{field.lower()} is ignored for headless services" in texts, seen
        unset = {"loadBalancerIP", "externalIPs"} - {field}
        assert not any(other.lower() in text for other in unset for text in texts), f"an unset field is warned: {seen}"
    return observed.present()
