"""Claims, volumes and the pods that use them."""

from kubematrix.testing import dig


def wait_phase(objects, kind, name, phase):
    return objects.wait(kind, name, lambda found: dig(found, "status.phase") == phase, f"to be {phase}")


def wait_bound(namespace, claim):
    return wait_phase(namespace, "PersistentVolumeClaim", claim, "Bound")


def bind_new_volume(cluster, namespace, claim, annotations=None, **spec):
    """Makes a volume with this spec, and a claim that is bound to it. Returns the volume's name."""
    name = f"{namespace.name}-{claim}"
    cluster.create("storage/volume.yaml", name=name, annotations=annotations or {}, spec=spec)
    wait_phase(cluster, "PersistentVolume", name, "Available")
    namespace.create("storage/claim.yaml", name=claim, storage_class=name)
    assert wait_bound(namespace, claim)["spec"]["volumeName"] == name
    return name


def mounting(source, **spec):
    """The options of `namespace.pod` that mount this volume at /data."""
    return {
        "container": {"volumeMounts": [{"name": "data", "mountPath": "/data"}]},
        "volumes": [{"name": "data", **source}],
        **spec,
    }


def mounting_claim(claim):
    return mounting({"persistentVolumeClaim": {"claimName": claim}})


def wait_event(namespace, name, reason):
    """The first event with this reason about an object of this name."""

    def matching(events):
        return [event for event in events if event["reason"] == reason]

    return matching(namespace.until(f"the event {reason} about {name}", lambda: namespace.events(name), matching))[0]
