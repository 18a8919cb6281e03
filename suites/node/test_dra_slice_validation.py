import pytest

from kubematrix.parts.dra_driver import dra_api_version
from kubematrix.testing import ObjectsWith

from ..tables import NEVER_SEEN
from . import dra


@pytest.mark.behaviour(
    "node/dra-slice-validation",
    default="1.38",
    needs="cluster-changes",
    breaking=True,
    remedy="Have the driver name its attributes with one slash at most. A stored slice lasts until its devices change.",
    affects=ObjectsWith('spec.devices[].attributes."*/*/*"', kind="ResourceSlice"),
    harm="refused",
    docs=dra.DOCS,
    unverified=NEVER_SEEN,
)
def test_dra_slice_validation(cluster, namespace, observed):
    """A ResourceSlice MUST be refused if the name of a device's attribute has two slashes."""
    if not dra_api_version(cluster):
        return observed.absent("no ResourceSlices are served")
    pool = dra.Pool(cluster, namespace, "nowhere")
    bad, good = (pool.slice({"gpu-0": {"attributes": {name: {"int": 7}}}}) for name in ("a/b/c", "a/b"))
    cluster.try_create(good, dry_run=True).require()
    reply = cluster.try_create(bad, dry_run=True)
    if reply.ok:
        return observed.absent("the slice is accepted")
    assert reply.refused("spec.devices") and "a/b/c" in reply.message, reply
    observed.affected(bad, control=good)
    return observed.present()
