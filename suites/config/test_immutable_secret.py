import base64

import pytest


@pytest.mark.behaviour(
    "config/immutable-secret",
    gate="ImmutableEphemeralVolumes",
    alpha="1.18",
    default="1.19",
    stable="1.21",
    needs=["node"],
    follows="control-plane",
    docs=["https://kubernetes.io/docs/concepts/configuration/secret/#secret-immutable", "https://kep.k8s.io/1412"],
    seconds=3,
)
def test_immutable_secret(namespace, observed):
    """An immutable Secret MUST refuse changes to its data and its flag, take a label, and be read by a pod.

    Vendors that skipped 1.19 list it under 1.20.
    """
    secret = {"kind": "Secret", "metadata": {"name": "login"}, "immutable": True, "stringData": {"word": "first-word"}}
    created = namespace.try_create(secret)
    created.require()
    edit = namespace.try_patch("Secret", "login", {"stringData": {"word": "second-word"}})
    if created.dropped("immutable"):
        assert base64.b64decode(edit.require()["data"]["word"]) == b"second-word"
        return observed.absent("the flag was dropped, and the data could be edited")

    assert edit.refused("data", "immutable"), edit
    unset = namespace.try_patch("Secret", "login", {"immutable": False})
    assert unset.refused("immutable"), unset
    labelled = namespace.patch("Secret", "login", {"metadata": {"labels": {"tier": "web"}}})
    assert labelled["metadata"]["labels"] == {"tier": "web"}

    mount = {"volumeMounts": [{"name": "login", "mountPath": "/login"}]}
    volume = {"name": "login", "secret": {"secretName": "login"}}
    namespace.create(namespace.pod("reader", "cat /login/word", container=mount, volumes=[volume]))
    assert namespace.output_of("reader").strip() == "first-word"
    namespace.delete("Secret", "login")
    return observed.present()
