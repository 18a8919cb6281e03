"""Claims, volumes and the pods that use them."""

from email.utils import parsedate_to_datetime

from kubematrix.parts.fake_nodes import HOSTNAME
from kubematrix.testing import dig

CLAIM = "PersistentVolumeClaim"
SELECTED_NODE = "volume.kubernetes.io/selected-node"
SINGLE_POD = {"accessModes": ["ReadWriteOncePod"]}
MANAGED = {"volumes.kubernetes.io/controller-managed-attach-detach": "true"}
GATE_ONLY = "It has been seen present only with its gate turned on, as the release that has it by default has not run."


def wait_phase(objects, kind, name, phase):
    return objects.wait(kind, name, lambda found: dig(found, "status.phase") == phase, f"to be {phase}")


def wait_bound(namespace, claim):
    return wait_phase(namespace, "PersistentVolumeClaim", claim, "Bound")


def claim_of(namespace, name, storage_class, **spec):
    """A claim's manifest, with these fields replaced."""
    made = namespace.render("storage/claim.yaml", name=name, storage_class=storage_class)
    return made | {"spec": made["spec"] | spec}


def new_volume(cluster, name, annotations=None, **spec):
    """Makes a volume, of a class of the same name unless `spec` names one. Returns it once it is Available."""
    made = cluster.render("storage/volume.yaml", name=name, annotations=annotations or {}, spec={})
    cluster.create(made | {"spec": made["spec"] | spec})
    return wait_phase(cluster, "PersistentVolume", name, "Available")


def migrated_volume(cluster, name, provisioner, source):
    """Makes a volume as if this provisioner had. Returns it, and the CSI driver that it was handed over to, if any."""
    volume = new_volume(cluster, name, {"pv.kubernetes.io/provisioned-by": provisioner}, **source)
    return volume, dig(volume, "metadata.annotations", {}).get("pv.kubernetes.io/migrated-to")


def bind_new_volume(cluster, namespace, claim, annotations=None, **spec):
    """Makes a volume with this spec, and a claim that is bound to it. Returns the volume's name."""
    name = f"{namespace.name}-{claim}"
    modes = new_volume(cluster, name, annotations, **spec)["spec"]["accessModes"]
    namespace.create(claim_of(namespace, claim, name, accessModes=modes))
    assert wait_bound(namespace, claim)["spec"]["volumeName"] == name
    return name


def driverless(namespace, handle="data"):
    """The source of a volume whose CSI driver runs nowhere."""
    return {"csi": {"driver": f"{namespace.name}.test", "volumeHandle": handle}}


def waiting_class(cluster, namespace, **driver):
    """A class that waits for the first consumer, and that nobody provisions. Returns its CSIDriver and its name."""
    metadata = {"name": f"{namespace.name}.test"}
    made = cluster.create({"kind": "CSIDriver", "metadata": metadata, "spec": driver})
    waiting = {"provisioner": metadata["name"], "volumeBindingMode": "WaitForFirstConsumer"}
    cluster.create({"kind": "StorageClass", "metadata": metadata, **waiting})
    return made, metadata["name"]


def publish_capacity(namespace, storage_class, labels, size):
    """Says, as external-provisioner would, how much of this class the nodes with these labels can have."""
    capacity = {"storageClassName": storage_class, "nodeTopology": {"matchLabels": labels}, "capacity": size}
    namespace.create({"kind": "CSIStorageCapacity", "metadata": {"generateName": "capacity-"}, **capacity})


def selected_node(claim):
    return dig(claim, "metadata.annotations", {}).get(SELECTED_NODE)


def wait_selected_node(namespace, claim):
    return selected_node(namespace.wait(CLAIM, claim, selected_node, "to have a selected node"))


def lacks_single_pod_mode(namespace):
    reply = namespace.try_create(claim_of(namespace, "mode", "none", **SINGLE_POD), dry_run=True)
    assert reply.ok or reply.refused("spec.accessModes", "Unsupported value"), reply
    return not reply.ok


def wait_past(cluster, stamp):
    """Waits until the server's clock has left this second, as the API's times are no finer."""

    def now():
        return parsedate_to_datetime(cluster.api.get("/version").headers["Date"]).strftime("%Y-%m-%dT%H:%M:%SZ")

    cluster.until(f"the server's clock to pass {stamp}", now, lambda time: time > stamp, judged=False)


def mounting(source, **spec):
    """The options of `namespace.pod` that mount this volume at /data."""
    return {
        "container": {"volumeMounts": [{"name": "data", "mountPath": "/data"}]},
        "volumes": [{"name": "data", **source}],
        **spec,
    }


def mounting_claim(claim, **spec):
    return mounting({"persistentVolumeClaim": {"claimName": claim}}, **spec)


def on_node(node):
    """A volume's nodeAffinity."""
    return {
        "required": {
            "nodeSelectorTerms": [{"matchExpressions": [{"key": HOSTNAME, "operator": "In", "values": [node]}]}]
        }
    }


def wait_event(namespace, name, reason):
    """The first event with this reason about an object of this name."""

    def matching(events):
        return [event for event in events if event["reason"] == reason]

    return matching(namespace.until(f"the event {reason} about {name}", lambda: namespace.events(name), matching))[0]


def mount_failures(namespace, pod):
    """What the kubelet says once it has failed to mount for this pod. The pod is deleted."""

    def failures():
        messages = [one["message"] for one in namespace.events(pod) if one["reason"] == "FailedMount"]
        # The kubelet may hear of a pod before the node authorizer does. It then asks again.
        return " ".join(message for message in messages if "no relationship found" not in message)

    said = namespace.until(f"a mount of {pod} to fail", failures)
    namespace.delete("Pod", pod, grace_seconds=0)
    return said
