import json

import pytest

from kubematrix.parts.oidc import oidc_issuer
from kubematrix.parts.own_components import Exited, own_apiserver

V1 = "apiserver.config.k8s.io/v1"
REVIEW = {"apiVersion": "authentication.k8s.io/v1", "kind": "SelfSubjectReview"}


def configuration(issuer):
    authenticator = {
        "issuer": issuer.config,
        "claimValidationRules": [{"expression": "claims.team == 'blue'", "message": "the wrong team"}],
        "claimMappings": {"username": {"expression": "'oidc:' + claims.sub"}},
    }
    anonymous = {"enabled": True, "conditions": [{"path": "/livez"}]}
    return {"apiVersion": V1, "kind": "AuthenticationConfiguration", "jwt": [authenticator], "anonymous": anonymous}


def check_effects(cluster, server, issuer):
    def who_is(token):
        path, headers = "/apis/authentication.k8s.io/v1/selfsubjectreviews", {"Authorization": f"Bearer {token}"}
        return server.anonymous.request("POST", path, REVIEW, headers=headers)

    assert server.anonymous.get("/livez").status == 200
    assert server.anonymous.get("/version").status == 401
    # The server fetches the issuer's keys in the background.
    token = issuer.token("ada", team="blue")
    known = cluster.until("the token to be accepted", lambda: who_is(token), lambda reply: reply.ok, seconds=40)
    assert known.body["status"]["userInfo"]["username"] == "oidc:ada"
    assert who_is(issuer.token("ada", team="red")).status == 401
    assert who_is(issuer.token("ada", team="blue", aud="another")).status == 401


@pytest.mark.behaviour(
    "auth/authentication-config-v1",
    default="1.34",
    stable="1.34",
    needs=["binaries"],
    docs=[
        "https://kubernetes.io/docs/reference/access-authn-authz/authentication/#using-authentication-configuration",
        "https://kep.k8s.io/3331",
    ],
    apart=True,
    seconds=8,
)
def test_authentication_config_v1(cluster, observed):
    """The API server MUST load a v1 AuthenticationConfiguration, and apply its JWT rules and its anonymous paths.

    The gate StructuredAuthenticationConfiguration is on from 1.30, but gives only the alpha and beta forms before 1.34.
    """
    cluster.stand_in("an OIDC issuer")
    with oidc_issuer(cluster.local_machine()) as issuer:
        observed.note("ours: the OIDC issuer")
        flags, files = {"authentication-config": "{files}/auth.json"}, {"auth.json": json.dumps(configuration(issuer))}
        try:
            with own_apiserver(cluster, flags, files) as server:
                check_effects(cluster, server, issuer)
        except Exited as exited:
            if "unknown flag: --authentication-config" in exited.log:
                return observed.absent("there is no --authentication-config")
            if "StructuredAuthenticationConfiguration" in exited.log.splitlines()[-1]:
                return observed.absent("the flag is behind a gate that is off")
            said = exited.log.replace('\\"', '"')
            assert f'no kind "AuthenticationConfiguration" is registered for version "{V1}"' in said, exited
            return observed.absent("the server ends, as it knows no v1 of the file")
    return observed.present()
