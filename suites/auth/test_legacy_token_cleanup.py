import base64
import json
from datetime import UTC, datetime, timedelta

import pytest
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import padding, rsa

from kubematrix.parts.own_components import own_apiserver, own_controller_manager
from kubematrix.testing import ObjectsWith, dig

from .certificates import pem
from .servers import create, new_namespace, status_of

INVALID, LAST_USED = "kubernetes.io/legacy-token-invalid-since", "kubernetes.io/legacy-token-last-used"
LONG_AGO = "2020-02-02"
TRACKING = "/api/v1/namespaces/kube-system/configmaps/kube-apiserver-legacy-service-account-token-tracking"
CLEANER = {
    "controllers": "legacy-serviceaccount-token-cleaner-controller",
    "legacy-service-account-token-clean-up-period": "1ms",
}
MERGE = "application/merge-patch+json"


def legacy_token(key, account, secret):
    """As the token controller signs it."""

    def part(content):
        return base64.urlsafe_b64encode(content).decode().rstrip("=")

    about = {
        "namespace": "own",
        "secret.name": secret,
        "service-account.name": "own",
        "service-account.uid": account["metadata"]["uid"],
    }
    claims = {"iss": "kubernetes/serviceaccount", "sub": "system:serviceaccount:own:own"}
    claims |= {f"kubernetes.io/serviceaccount/{name}": value for name, value in about.items()}
    signed = ".".join(part(json.dumps(one).encode()) for one in ({"alg": "RS256"}, claims))
    return f"{signed}.{part(key.sign(signed.encode(), padding.PKCS1v15(), hashes.SHA256()))}"


@pytest.mark.behaviour(
    "auth/legacy-token-cleanup",
    default="1.29",
    stable="1.30",
    covers="LegacyServiceAccountTokenCleanUp",
    needs="binaries",
    breaking=True,
    affects=ObjectsWith(f'metadata.labels."{INVALID}"', ".+", kind="Secret"),
    harm="stops",
    remedy=f"Use a token at least once a year, or move to TokenRequest. Removing the label {INVALID} revives one.",
    docs="https://kep.k8s.io/2799",
    apart=True,
    seconds=12,
)
def test_legacy_token_cleanup(cluster, observed):
    """A token Secret that its account lists, and that nobody uses or mounts, MUST be made invalid, and later deleted.

    Each step takes a year by default. A shorter period would hit all Secrets, so the test has its own control plane.
    """
    key, tomorrow = rsa.generate_private_key(65537, 2048), (datetime.now(UTC) + timedelta(days=1)).date().isoformat()
    labels = {
        "stale": {LAST_USED: LONG_AGO},
        "invalid": {LAST_USED: LONG_AGO, INVALID: LONG_AGO},
        "used": {LAST_USED: tomorrow},
        "mounted": {LAST_USED: LONG_AGO},
        "unlisted": {LAST_USED: LONG_AGO},
    }
    flags = dict.fromkeys(("service-account-key-file", "service-account-signing-key-file"), "{files}/tokens.key")
    with own_apiserver(
        cluster, flags | {"disable-admission-plugins": "ServiceAccount"}, {"tokens.key": pem(key)}
    ) as server:
        own = new_namespace(server, "own")
        listed = [{"name": name} for name in labels if name != "unlisted"]
        account = create(server, f"{own}/serviceaccounts", "own", secrets=listed)
        tokens = {name: legacy_token(key, account, name) for name in [*labels, "control"]}
        for name, token in tokens.items():
            metadata = {
                "name": name,
                "labels": labels.get(name),
                "annotations": {"kubernetes.io/service-account.name": "own"},
            }
            secret = {
                "metadata": metadata,
                "type": "kubernetes.io/service-account-token",
                "stringData": {"token": token},
            }
            server.admin.request("POST", f"{own}/secrets", secret).require()
        assert status_of(server, tokens["control"]) == 200
        if status_of(server, tokens["invalid"]) == 200:
            return observed.absent("a token works even with the label that makes it invalid")

        def secrets():
            items = server.admin.get(f"{own}/secrets").require()["items"]
            return {one["metadata"]["name"]: one | {"kind": "Secret"} for one in items}

        def marked():
            return {name: INVALID in dig(secret, "metadata.labels", {}) for name, secret in secrets().items()}

        def patch(path, change):
            return server.admin.request("PATCH", path, change, content_type=MERGE)

        # Even a refused use is recorded.
        patch(f"{own}/secrets/invalid", {"metadata": {"labels": labels["invalid"]}}).require()
        volumes = [{"name": "a", "secret": {"secretName": "mounted"}}]
        create(
            server, f"{own}/pods", "a", spec={"containers": [{"name": "a", "image": cluster.image}], "volumes": volumes}
        )
        cluster.until("tracking to begin", lambda: patch(TRACKING, {"data": {"since": LONG_AGO}}).ok, judged=False)
        with own_controller_manager(cluster, server, CLEANER):
            cluster.until("the cleaner to act", marked, lambda found: found.get("stale") and "invalid" not in found)
            assert status_of(server, tokens["stale"]) == 401
            assert [status_of(server, tokens[name]) for name in ("used", "mounted", "unlisted")] == [200] * 3
        observed.affected(secrets()["stale"], control=secrets()["used"])
        patch(f"{own}/secrets/stale", {"metadata": {"labels": {INVALID: None}}}).require()
        cluster.until("the token to be revived", lambda: status_of(server, tokens["stale"]) == 200)
    return observed.present()
