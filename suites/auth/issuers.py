"""OIDC issuers, and the AuthenticationConfiguration that names them."""

from kubematrix.parts.oidc import oidc_issuer

from .servers import GROUP, too_old

FLAG = "authentication-config"
DOCS = "https://kubernetes.io/docs/reference/access-authn-authz/authentication/#using-authentication-configuration"


def new_issuer(cluster):
    cluster.stand_in("an OIDC issuer")
    return oidc_issuer(cluster.local_machine())


def authenticator(issuer, prefix="oidc", extra=(), **settings):
    """`settings` are added to its `issuer`."""
    return {
        "issuer": issuer.config | settings,
        "claimValidationRules": [{"expression": "claims.team == 'blue'", "message": "the wrong team"}],
        "claimMappings": {"username": {"expression": f"'{prefix}:' + claims.sub"}, "extra": list(extra)},
    }


def configuration(*authenticators, version="v1beta1", **more):
    return {
        "apiVersion": f"{GROUP}/{version}",
        "kind": "AuthenticationConfiguration",
        "jwt": list(authenticators),
        **more,
    }


def cannot_load(exited, config, *gates, field=None):
    return too_old(exited, FLAG, gates=["StructuredAuthenticationConfiguration", *gates], config=config, field=field)
