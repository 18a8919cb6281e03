import hashlib
import time

import pytest

from kubematrix.parts.own_components import own_apiserver
from kubematrix.testing import metric_samples

from .issuers import DOCS, new_issuer
from .servers import status_of

PREFIX = "apiserver_authentication_jwt_authenticator_jwks_fetch_last_"


@pytest.mark.behaviour(
    "auth/jwks-metrics",
    gate="StructuredAuthenticationConfigurationJWKSMetrics",
    default="1.35",
    needs="binaries",
    docs=[DOCS, "https://kep.k8s.io/3331"],
    apart=True,
    seconds=10,
)
def test_jwks_metrics(cluster, observed):
    """The API server's metrics MUST tell when it last fetched an issuer's keys, and give a hash of them.

    The issuer is named by the --oidc flags, which every release has.
    """
    began = time.time()
    with new_issuer(cluster) as issuer:
        flags = {
            "oidc-issuer-url": issuer.url,
            "oidc-client-id": issuer.config["audiences"][0],
            "oidc-ca-file": "{files}/issuer.crt",
        }
        with own_apiserver(cluster, flags, {"issuer.crt": issuer.config["certificateAuthority"]}) as server:
            token = issuer.token("ada")
            cluster.until("the token to be accepted", lambda: status_of(server, token), lambda status: status == 200)
            metrics = server.admin.quiet.get("/metrics")
    metrics.require()
    fetches, key_sets = (metric_samples(metrics.text, PREFIX + name) for name in ("timestamp_seconds", "key_set_info"))
    observed.note("the series", str(fetches + key_sets))
    if not fetches and not key_sets:
        return observed.absent("the login works, and neither series exists")
    assert [fetch.labels["result"] for fetch in fetches] == ["success"]
    assert began <= fetches[0].value <= time.time()
    assert [key_set.labels["hash"] for key_set in key_sets] == [digest(issuer.key_set)]
    assert {sample.labels["jwt_issuer_hash"] for sample in fetches + key_sets} == {digest(issuer.url)}
    return observed.present()


def digest(text):
    return f"sha256:{hashlib.sha256(text.encode()).hexdigest()}"
