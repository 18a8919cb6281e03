import pytest


@pytest.mark.behaviour(
    "config/immutable-configmap",
    gate="ImmutableEphemeralVolumes",
    alpha="1.18",
    default="1.19",
    stable="1.21",
    needs=["node"],
    follows="control-plane",
    docs=[
        "https://kubernetes.io/docs/concepts/configuration/configmap/#configmap-immutable",
        "https://kep.k8s.io/1412",
    ],
    seconds=3,
)
def test_immutable_configmap(namespace, observed):
    """An immutable ConfigMap MUST refuse changes to its data and its flag, take a label, and be read by a pod."""
    created = namespace.try_create("configmap.yaml", name="settings", immutable=True, data={"colour": "green"})
    created.require()
    edit = namespace.try_patch("ConfigMap", "settings", {"data": {"colour": "red"}})
    if created.dropped("immutable"):
        assert edit.require()["data"] == {"colour": "red"}
        return observed.absent("the flag was dropped, and the data could be edited")

    assert edit.refused("data", "immutable"), edit
    unset = namespace.try_patch("ConfigMap", "settings", {"immutable": False})
    assert unset.refused("immutable"), unset
    labelled = namespace.patch("ConfigMap", "settings", {"metadata": {"labels": {"tier": "web"}}})
    assert labelled["metadata"]["labels"] == {"tier": "web"}

    mount = {"volumeMounts": [{"name": "settings", "mountPath": "/settings"}]}
    volume = {"name": "settings", "configMap": {"name": "settings"}}
    namespace.create(namespace.pod("reader", "cat /settings/colour", container=mount, volumes=[volume]))
    assert namespace.output_of("reader").strip() == "green"
    namespace.delete("ConfigMap", "settings")
    return observed.present()
