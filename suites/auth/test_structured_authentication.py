import json

import pytest

from kubematrix.parts.own_components import Exited

from .issuers import DOCS, FLAG, authenticator, cannot_load, configuration, new_issuer
from .servers import configured, status_of, user_behind


@pytest.mark.behaviour(
    "auth/structured-authentication",
    gate="StructuredAuthenticationConfiguration",
    default="1.30",
    stable="1.34",
    needs="binaries",
    docs=[DOCS, "https://kep.k8s.io/3331"],
    apart=True,
    seconds=10,
)
def test_structured_authentication(cluster, observed):
    """The API server MUST take tokens of several issuers by the CEL rules of a file, and follow changes to that file.

    The alpha of 1.29 reads only v1alpha1, with one issuer.
    """
    with new_issuer(cluster) as first, new_issuer(cluster) as second, new_issuer(cluster) as late:
        issuers = {"first": first, "second": second, "late": late}
        entries = [authenticator(issuer, prefix) for prefix, issuer in issuers.items()]
        config = configuration(*entries[:2])
        try:
            with configured(cluster, FLAG, config) as server:

                def check(name):
                    token, of_others = (issuers[name].token("ada", team=team) for team in ("blue", "red"))
                    assert user_behind(cluster, server, token)["username"] == f"{name}:ada"
                    assert [status_of(server, token), status_of(server, of_others)] == [200, 401]

                check("first")
                check("second")
                assert status_of(server, late.token("ada", team="blue")) == 401
                (server.folder / "draft").write_text(json.dumps(configuration(*entries)))
                (server.folder / "draft").replace(server.folder / "config.json")
                check("late")
        except Exited as exited:
            return observed.absent(cannot_load(exited, config))
    return observed.present()
