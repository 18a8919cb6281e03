import pytest

from kubematrix.testing import ObjectsWith, dig

from .volumes import CLAIM, claim_of

CUSTOM = {"apiGroup": "backups.kubematrix.test", "kind": "Backup", "name": "nightly"}


@pytest.mark.behaviour(
    "storage/any-data-source",
    gate="AnyVolumeDataSource",
    alpha="1.22",
    default="1.24",
    stable="1.33",
    breaking=True,
    affects=ObjectsWith("spec.dataSourceRef.apiGroup", r"(?!snapshot\.storage\.k8s\.io$).+", kind=CLAIM),
    remedy="Install the source's populator, or remove the dataSourceRef: the claim no longer gets an empty volume.",
    docs="https://kep.k8s.io/1495",
)
def test_any_data_source(namespace, observed):
    """A claim MUST keep a dataSourceRef to a custom kind, as its dataSource too, and refuse one to a core kind.

    The gate came in 1.18, and the field in 1.22. The control clones another claim.
    """

    def attempt(source):
        claim = claim_of(namespace, "data", f"{namespace.name}-none", dataSourceRef=source)
        return claim, namespace.try_create(claim, dry_run=True)

    subject, custom = attempt(CUSTOM)
    if custom.dropped("spec.dataSourceRef") and custom.dropped("spec.dataSource"):
        return observed.absent("the source is dropped, which leaves a claim for an empty volume")
    assert dig(custom.require(), "spec.dataSourceRef") == dig(custom.body, "spec.dataSource") == CUSTOM
    control, clone = attempt({"kind": CLAIM, "name": "original"})
    clone.require()
    _, core = attempt({"kind": "Secret", "name": "original"})
    assert core.refused("spec.dataSourceRef"), core
    observed.affected(subject, control=control)
    return observed.present()
