import pytest

from ..pods.checks import verify
from .files import GROUP, create_reader, create_source, for_group, keys, lists, plain, together


@pytest.mark.behaviour(
    "core/secret-volume",
    needs="node",
    uses=("volumes", "kubelet-api"),
    docs="https://kubernetes.io/docs/concepts/storage/volumes/#secret",
    seconds=4,
)
def test_secret_volume(cluster, namespace, observed):
    """A Secret's keys MUST be read-only files, with the modes and paths that its volume gives, and the pod's fsGroup.

    A user who is not root reads a file of the mode 0440 only with an fsGroup. The Secrets of another namespace don't
    show, whether or not the pod's own has one of that name.
    """
    create_source(namespace, "secret")
    elsewhere = cluster.new_namespace()
    for name in ("source", "foreign"):
        create_source(elsewhere, "secret", name, "of another namespace")
    foreign = {"foreign": plain("secret", "foreign", optional=True)}, lists("/foreign", "")
    pods = {
        "secret-reader": together(keys("secret", plain), for_group("secret", plain, has_group=False), foreign),
        "in-group": for_group("secret", plain, has_group=True),
    }
    create_reader(namespace, "secret-reader", *pods["secret-reader"])
    create_reader(namespace, "in-group", *pods["in-group"], fs_group=GROUP)
    for name, (_, checks) in pods.items():
        namespace.wait_ended(name)
        verify(namespace, name, checks)
    return observed.present()
