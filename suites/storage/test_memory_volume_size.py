import pytest


@pytest.mark.behaviour(
    "storage/memory-volume-size",
    gate="SizeMemoryBackedVolumes",
    alpha="1.20",
    default="1.22",
    stable="1.32",
    needs="node",
    follows="node",
    breaking=True,
    remedy="Raise the sizeLimit of memory volumes, such as /dev/shm, that outgrow it: "
    "writes now fail, where the pod was evicted.",
    docs="https://kep.k8s.io/1967",
    seconds=4,
)
def test_memory_volume_size(namespace, observed):
    """A memory volume MUST be as large as its sizeLimit, and no larger."""

    def create(name, **limit):
        mount, volumes = (
            {"volumeMounts": [{"name": "a", "mountPath": "/a"}]},
            [{"name": "a", "emptyDir": {"medium": "Memory", **limit}}],
        )
        namespace.create(namespace.pod(name, "df -kP /a | awk 'END {print $2}'", container=mount, volumes=volumes))

    create("limited", sizeLimit="7Mi")
    create("control")
    size, unlimited = (int(namespace.output_of(name)) for name in ("limited", "control"))
    assert unlimited > 100 * 1024
    if size == unlimited:
        return observed.absent("it is as large as one with no limit")
    assert size == 7 * 1024
    return observed.present()
