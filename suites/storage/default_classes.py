"""Default StorageClasses. They reach into every namespace, so only on a cluster of ours."""

from contextlib import contextmanager

from kubematrix.testing import dig

from .volumes import claim_of

DEFAULT = "storageclass.kubernetes.io/is-default-class"


def make_default(cluster, name):
    metadata = {"name": name, "annotations": {DEFAULT: "true"}}
    return cluster.create({"kind": "StorageClass", "metadata": metadata, "provisioner": "kubematrix.test/none"})


def try_classless(namespace):
    """The reply to a dry run of a claim that names no class."""
    return namespace.try_create(claim_of(namespace, "classless", None), dry_run=True)


def wait_default(namespace, name):
    """Waits until new claims get this class, or none. The API server learns of classes through a watch."""

    def given(reply):
        return reply.ok and dig(reply.body, "spec.storageClassName") == name

    namespace.until(f"new claims to get the class {name}", lambda: try_classless(namespace), given, judged=False)


@contextmanager
def no_default(cluster, namespace):
    """Within it the cluster's own default classes, such as kind's, are ordinary. The test's are deleted at the end."""

    def defaults():
        classes = (one["metadata"] for one in cluster.list("StorageClass"))
        return {one["name"] for one in classes if dig(one, "annotations", {}).get(DEFAULT) == "true"}

    def mark(names, value):
        for name in names:
            cluster.patch("StorageClass", name, {"metadata": {"annotations": {DEFAULT: value}}})

    mark(own := defaults(), "false")
    try:
        wait_default(namespace, None)
        yield
    finally:
        for name in defaults():
            cluster.delete("StorageClass", name)
        mark(own, "true")
