import re

import pytest

from ..auth.accounts import claims_of, request_token


@pytest.mark.behaviour(
    "api/flagz",
    gate="ComponentFlagz",
    alpha="1.32",
    default="1.36",
    breaking=True,
    remedy="Review the members of the group system:monitoring, which may now read the components' flags.",
    docs="https://kep.k8s.io/4828",
)
def test_flagz(cluster, namespace, observed):
    """/flagz MUST list the API server's flags, with the issuer that its tokens name."""
    reply = cluster.api.quiet.get("/flagz", headers={"Accept": "text/plain"})  # flags may be private
    if reply.status == 404:
        return observed.absent("there is no such page")
    issuer = claims_of(request_token(namespace).require()["status"]["token"])["iss"]
    assert reply.ok and re.search(rf"service-account-issuer\W+{re.escape(issuer)}", reply.text), reply.status
    return observed.present()
