import itertools

import pytest

NAMES = ("frozen", "control")


@pytest.mark.behaviour(
    "config/immutable-not-watched",
    gate="ImmutableEphemeralVolumes",
    alpha="1.18",
    default="1.19",
    stable="1.21",
    needs=["node"],
    docs=[
        "https://kubernetes.io/docs/concepts/configuration/configmap/#configmap-immutable",
        "https://kep.k8s.io/1412",
    ],
    seconds=8,
)
def test_immutable_not_watched(namespace, observed):
    """A running pod MUST keep the old file of an immutable ConfigMap that is deleted and created again with new data.

    The kubelet stops watching such an object. A mutable ConfigMap in the same pod, which changes twice afterwards,
    shows that the kubelet has refreshed the pod's volumes.
    """
    nudges = itertools.count()

    def create_frozen(colour):
        return namespace.try_create("configmap.yaml", name="frozen", immutable=True, data={"colour": colour})

    def read(name):
        return namespace.exec("reader", ["cat", f"/{name}/colour"]).stdout

    def wait_for_file(name, colour):
        def look():
            # Any change to the pod makes the kubelet refresh its volumes, which it otherwise does once a minute.
            namespace.patch("Pod", "reader", {"metadata": {"annotations": {"nudge": str(next(nudges))}}})
            return read(name)

        namespace.until(f"/{name}/colour to say {colour}", look, lambda text: text == colour, seconds=150)

    created = create_frozen("green")
    created.require()
    namespace.create("configmap.yaml", name="control", data={"colour": "green"})
    mounts = {"volumeMounts": [{"name": name, "mountPath": f"/{name}"} for name in NAMES]}
    volumes = [{"name": name, "configMap": {"name": name}} for name in NAMES]
    namespace.start(namespace.pod("reader", container=mounts, volumes=volumes))
    assert read("frozen") == "green"

    namespace.delete("ConfigMap", "frozen")
    create_frozen("red").require()
    if created.dropped("immutable"):
        wait_for_file("frozen", "red")
        return observed.absent("the flag was dropped, and the file followed the new ConfigMap")

    for colour in ("red", "blue"):
        namespace.patch("ConfigMap", "control", {"data": {"colour": colour}})
        wait_for_file("control", colour)
    kept = read("frozen")
    if kept == "red":
        return observed.absent("the flag was kept, but the kubelet still follows the ConfigMap")
    assert kept == "green"
    return observed.present()
