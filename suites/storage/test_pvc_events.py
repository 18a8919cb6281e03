import pytest

from .volumes import bind_new_volume, wait_event


@pytest.mark.behaviour(
    "storage/pvc-events",
    needs=["controllers", "cluster-changes"],
    docs=["https://kubernetes.io/docs/concepts/storage/persistent-volumes/#binding"],
    seconds=2,
)
def test_pvc_events(cluster, namespace, observed):
    """A claim that stays Pending MUST say why in an event, with a reason of its own for each cause.

    The causes: no class and no volume, an unknown class, an external provisioner, and delayed binding. The control is
    a claim with a matching volume, which is bound.
    """

    def storage_class(suffix, **fields):
        name = f"{namespace.name}-{suffix}"
        cluster.create({"kind": "StorageClass", "metadata": {"name": name}, "provisioner": "nobody.test/x", **fields})
        return name

    classes = {
        "FailedBinding": "",
        "ProvisioningFailed": f"{namespace.name}-unknown",
        "ExternalProvisioning": storage_class("external"),
        "WaitForFirstConsumer": storage_class("delayed", volumeBindingMode="WaitForFirstConsumer"),
    }
    # Until the controller knows of the classes, it would call them unknown.
    namespace.create("storage/claim.yaml", name="first", storage_class=classes["WaitForFirstConsumer"])
    wait_event(namespace, "first", "WaitForFirstConsumer")
    no_volume_matches = {"selector": {"matchLabels": {"nobody.test/label": namespace.name}}}
    for reason, name in classes.items():
        spec = {} if name else no_volume_matches
        namespace.create("storage/claim.yaml", name=reason.lower(), storage_class=name, spec=spec)
    bind_new_volume(cluster, namespace, "control", csi={"driver": "nobody.test", "volumeHandle": namespace.name})

    for reason in classes:
        assert wait_event(namespace, reason.lower(), reason)["message"]
        assert namespace.get("PersistentVolumeClaim", reason.lower())["status"]["phase"] == "Pending"
    for claim, own in {"control": set(), **{reason.lower(): {reason} for reason in classes}}.items():
        given = {event["reason"] for event in namespace.events(claim)} & set(classes)
        assert given == own, f"the claim {claim} has the reasons {sorted(given)}"
    return observed.present()
