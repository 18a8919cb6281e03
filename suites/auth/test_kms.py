"""Encryption at rest through a KMS plugin, judged by what etcd holds."""

import base64

import pytest

from kubematrix.parts.kms_plugin import envelope, kms_plugin
from kubematrix.parts.own_components import Exited
from kubematrix.testing import ObjectsWith

from .servers import GROUP, configured, create, last_words, new_namespace

DOCS = ["https://kubernetes.io/docs/tasks/administer-cluster/kms-provider/", "https://kep.k8s.io/3299"]
COMMON = {"needs": "binaries", "docs": DOCS, "apart": True, "seconds": 8}
V1, V2 = b"k8s:enc:kms:v1:own:", b"k8s:enc:kms:v2:own:"
CONTENT = b"what etcd must not hold"
SEED = 1


def configuration(plugin, **version):
    provider = {"kms": {"name": "own", "endpoint": plugin.endpoint, "timeout": "30s", **version}}
    resources = [{"resources": ["secrets"], "providers": [provider]}]
    return {"apiVersion": f"{GROUP}/v1", "kind": "EncryptionConfiguration", "resources": resources}


def records(cluster, config, count=1):
    """What etcd holds for so many new Secrets, each of which reads back."""
    # Without its cache, the server has to decrypt a record for each read.
    with configured(cluster, "encryption-provider-config", config, {"watch-cache": "false"}) as server:
        path, data = f"{new_namespace(server, 'own')}/secrets", {"key": base64.b64encode(CONTENT).decode()}
        names = [create(server, path, f"a{number}", data=data)["metadata"]["name"] for number in range(count)]
        assert [secret["data"] for secret in server.admin.get(path).require()["items"]] == [data] * count
        stored = [server.stored(f"/registry/secrets/own/{name}") for name in names]
    assert not any(CONTENT in record for record in stored), "etcd holds a Secret in the clear"
    return stored


def envelopes(cluster, observed, plugin, count):
    """Those of a provider of v2, or None after it has reported that there is no v2."""
    try:
        stored = records(cluster, configuration(plugin, apiVersion="v2"), count)
    except Exited as exited:
        assert "KMSv2 feature is not enabled" in last_words(exited), exited
        return observed.absent("the server ends, as the gate KMSv2 is off")
    if all(record.startswith(V1) for record in stored):
        return observed.absent("the provider's apiVersion is ignored, and the server speaks v1")
    assert all(record.startswith(V2) for record in stored), stored
    return [envelope(record) for record in stored]


@pytest.mark.behaviour("auth/kms-v2", gate="KMSv2", alpha="1.25", default="1.27", stable="1.29", **COMMON)
def test_kms_v2(cluster, observed):
    """With a `kms` provider of v2, a Secret MUST be stored under a key that the plugin has wrapped, and read back."""
    with kms_plugin(cluster) as plugin:
        if not (found := envelopes(cluster, observed, plugin, 1)):
            return None
    assert found[0]["keyID"] == plugin.key_id and found[0]["encryptedDEKSource"] in plugin.wrapped
    return observed.present()


@pytest.mark.behaviour("auth/kms-v2-seed", gate="KMSv2KDF", alpha="1.28", default="1.29", stable="1.29", **COMMON)
def test_kms_v2_seed(cluster, observed):
    """With KMS v2, the keys of twenty Secrets MUST be derived from one seed, which the plugin has wrapped once."""
    with kms_plugin(cluster) as plugin:
        if not (found := envelopes(cluster, observed, plugin, 20)):
            return None
    if (types := {one["encryptedDEKSourceType"] for one in found}) == {0}:
        return observed.absent("the records hold a wrapped key, and no seed")
    assert types == {SEED}
    assert len(seeds := {one["encryptedDEKSource"] for one in found}) == 1 and seeds <= set(plugin.wrapped)
    assert len(plugin.wrapped) < len(found), "the plugin is called for each write"
    return observed.present()


@pytest.mark.behaviour(
    "auth/kms-v1-off",
    default="1.29",
    covers="KMSv1",
    breaking=True,
    affects=ObjectsWith("resources[].providers[].kms", r'(?!.*"apiVersion":"v2").*', kind="EncryptionConfiguration"),
    harm="stops",
    remedy="Move to a plugin of KMS v2 and write all Secrets again, or set the gate KMSv1=true until then.",
    **COMMON,
)
def test_kms_v1_off(cluster, observed):
    """The API server MUST refuse to start with a `kms` provider whose apiVersion is v1, or missing."""
    with kms_plugin(cluster) as plugin:
        old, new = (
            [configuration(plugin), configuration(plugin, apiVersion="v1")],
            configuration(plugin, apiVersion="v2"),
        )
        for config in old:
            try:
                stored = records(cluster, config)
            except Exited as exited:
                assert "KMSv1 is deprecated" in last_words(exited), exited
            else:
                assert config is old[0] and stored[0].startswith(V1), stored
                return observed.absent("it starts, and encrypts through the plugin")
        assert records(cluster, new)[0].startswith(V2)
    observed.affected(*old, control=new)
    return observed.present()
