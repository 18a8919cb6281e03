import pytest

from ..pods.checks import verify
from .files import TEXTS, create_reader, create_source, keys, plain, together

MANY = [f"many-{number}" for number in range(24)]


@pytest.mark.behaviour(
    "core/configmap-volume",
    needs="node",
    uses=("volumes", "kubelet-api"),
    docs="https://kubernetes.io/docs/concepts/storage/volumes/#configmap",
    seconds=5,
)
def test_configmap_volume(namespace, observed):
    """A ConfigMap's text and binary keys MUST be read-only files, with the modes and paths that its volume gives.

    The reader is not root, and mounts the ConfigMap three times. A key that `items` leaves out is missing. Two pods
    at once each mount two dozen more ConfigMaps beside a Secret.
    """
    for kind in TEXTS:
        create_source(namespace, kind)
    for name in MANY:
        create_source(namespace, "configMap", name, name)
    crowd = (
        {name: plain("configMap", name) for name in MANY} | {"secret": plain("secret")},
        {f"cat {' '.join(f'/{name}/text' for name in MANY)}": "".join(MANY), "cat /secret/text": TEXTS["secret"]},
    )
    pods = {"configmap-reader": together(keys("configMap", plain), crowd), "crowded": crowd}
    for name, (sources, checks) in pods.items():
        create_reader(namespace, name, sources, checks)
    for name, (_, checks) in pods.items():
        namespace.wait_ended(name)
        verify(namespace, name, checks)
    return observed.present()
