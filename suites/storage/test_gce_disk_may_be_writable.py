import pytest

from ..samples import send, workload
from .volumes import mounting


@pytest.mark.behaviour(
    "storage/gce-disk-may-be-writable",
    gate="SkipReadOnlyValidationGCE",
    alpha="1.28",
    default="1.29",
    docs="https://kubernetes.io/docs/reference/command-line-tools-reference/feature-gates-removed/",
)
def test_gce_disk_may_be_writable(namespace, observed):
    """A Deployment of several replicas MUST be accepted with a writable gcePersistentDisk. It is only a dry run."""

    def attempt(read_only):
        disk = mounting({"gcePersistentDisk": {"pdName": "none", "readOnly": read_only}})
        return send(namespace, workload(spec={"replicas": 2}, **disk), "writers")[1]

    attempt(read_only=True).require()
    reply = attempt(read_only=False)
    if reply.refused("spec.template.spec.volumes", "must be true for replicated pods"):
        return observed.absent("the disk must be read-only")
    assert reply.status == 201 and not reply.dropped("spec.template.spec.volumes[0].gcePersistentDisk"), reply
    return observed.present()
