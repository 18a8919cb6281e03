import pytest

from kubematrix.parts.own_components import Exited
from kubematrix.testing import ObjectsWith

from .issuers import DOCS, FLAG, authenticator, cannot_load, configuration, new_issuer
from .servers import configured, last_words, user_behind

RESERVED = ["kubernetes.io/team", "sample.k8s.io/team"]
OWN = "kubematrix.test/team"


@pytest.mark.behaviour(
    "auth/reserved-extra-keys",
    default="1.32",
    also_gates="StructuredAuthenticationConfiguration",
    needs="binaries",
    breaking=True,
    affects=ObjectsWith(
        "jwt[].claimMappings.extra[].key", r"([^/]+\.)?(k8s|kubernetes)\.io/.*", kind="AuthenticationConfiguration"
    ),
    harm="stops",
    remedy="Put the keys of claimMappings.extra under a domain of your own.",
    docs=[DOCS, "https://kep.k8s.io/3331"],
    apart=True,
    seconds=8,
)
def test_reserved_extra_keys(cluster, observed):
    """The API server MUST refuse to start with a claim mapped to an extra key under k8s.io or kubernetes.io."""
    with new_issuer(cluster) as issuer:

        def mapping(*keys):
            extra = [{"key": key, "valueExpression": "claims.team"} for key in keys]
            return configuration(authenticator(issuer, extra=extra))

        def check_mapped(*keys):
            with configured(cluster, FLAG, mapping(*keys)) as server:
                extra = user_behind(cluster, server, issuer.token("ada", team="blue"))["extra"]
            assert all(extra.get(key) == ["blue"] for key in keys), extra

        try:
            check_mapped(*RESERVED)
        except Exited as exited:
            if "reserved for Kubernetes use" not in (said := last_words(exited)):
                return observed.absent(cannot_load(exited, mapping()))
            assert all(key in said for key in RESERVED), exited
        else:
            return observed.absent("it starts, and a token's user has those keys")
        check_mapped(OWN)
        observed.affected(*map(mapping, RESERVED), control=mapping(OWN))
    return observed.present()
