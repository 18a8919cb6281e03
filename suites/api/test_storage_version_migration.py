import pytest

from kubematrix.testing import has_condition

from .custom import Samples

KIND, CRD = "StorageVersionMigration", "CustomResourceDefinition"


@pytest.mark.behaviour(
    "api/storage-version-migration",
    gate="StorageVersionMigrator",
    also_gates="InformerResourceVersion",
    alpha="1.30",
    default="1.37",
    stable="1.37",
    needs=["controllers", "cluster-changes"],
    docs="https://kep.k8s.io/4192",
    unverified="It has been seen present only with its gate turned on, as 1.37 has not run.",
    seconds=2,
)
def test_storage_version_migration(cluster, namespace, observed):
    """A StorageVersionMigration MUST rewrite the objects that are stored in an older version, and no others."""
    if not cluster.serves(KIND):
        assert cluster.api.get("/apis/storagemigration.k8s.io").status == 404
        return observed.absent("storagemigration.k8s.io is not served")
    samples = Samples(cluster, namespace, {"type": "integer"})
    old = samples.try_create("old", 7).require()
    (v1,) = samples.definition["spec"]["versions"]
    cluster.patch(CRD, samples.name, {"spec": {"versions": [v1 | {"storage": False}, v1 | {"name": "v2"}]}})
    v2 = samples.path.replace("/v1/", "/v2/")
    cluster.until("v2 to be served", lambda: cluster.api.get(f"{v2}/old").ok, judged=False)
    new = samples.try_create("new", 8).require()

    def rewritten(sample):
        now = cluster.api.get(f"{samples.path}/{sample['metadata']['name']}").require()
        assert now["value"] == sample["value"]
        return now["metadata"]["resourceVersion"] != sample["metadata"]["resourceVersion"]

    assert not rewritten(old)
    resource = {"group": samples.definition["spec"]["group"], "resource": "samples"}
    if cluster.api_version(KIND).endswith("v1alpha1"):
        resource["version"] = "v2"
    cluster.create({"kind": KIND, "metadata": {"name": namespace.name}, "spec": {"resource": resource}})

    def ended(migration):
        return has_condition(migration, "Succeeded") or has_condition(migration, "Failed")

    # It reads the garbage collector's cache, which learns of new resources every 30 s.
    migration = cluster.wait(KIND, namespace.name, ended, "to end", seconds=150)
    assert has_condition(migration, "Succeeded"), migration["status"]
    assert rewritten(old) and not rewritten(new)
    return observed.present()
