import json
from urllib.parse import urlsplit

import pytest

from kubematrix.parts.connect_proxy import connect_proxy
from kubematrix.parts.own_components import Exited

from .issuers import DOCS, FLAG, authenticator, cannot_load, configuration, new_issuer
from .servers import configured, user_behind

GATE = "StructuredAuthenticationConfigurationEgressSelector"


@pytest.mark.behaviour(
    "auth/issuer-egress-selector",
    gate=GATE,
    default="1.34",
    needs="binaries",
    docs=[DOCS, "https://kep.k8s.io/3331"],
    apart=True,
    seconds=8,
)
def test_issuer_egress_selector(cluster, observed):
    """The API server MUST reach an issuer through the proxy of its egressSelectorType, and any other one directly."""
    with new_issuer(cluster) as proxied, new_issuer(cluster) as direct, connect_proxy(cluster) as proxy:
        config = configuration(authenticator(proxied, egressSelectorType="controlplane"), authenticator(direct))
        egress = {
            "apiVersion": "apiserver.k8s.io/v1beta1",
            "kind": "EgressSelectorConfiguration",
            "egressSelections": [{"name": "controlplane", "connection": proxy.connection}],
        }
        flags, files = {"egress-selector-config-file": "{files}/egress.json"}, {"egress.json": json.dumps(egress)}
        try:
            with configured(cluster, FLAG, config, flags, files) as server:
                for issuer in (proxied, direct):
                    assert user_behind(cluster, server, issuer.token("ada", team="blue"))["username"] == "oidc:ada"
        except Exited as exited:
            return observed.absent(cannot_load(exited, config, GATE, field="jwt[0].issuer.egressSelectorType"))
        assert set(proxy.targets) == {urlsplit(proxied.url).netloc}
    return observed.present()
