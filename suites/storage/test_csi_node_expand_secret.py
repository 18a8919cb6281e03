import pytest

from kubematrix.testing import dig

from .driven import NEEDS, driven
from .volumes import CLAIM, mounting_claim


@pytest.mark.behaviour(
    "storage/csi-node-expand-secret",
    gate="CSINodeExpandSecret",
    alpha="1.25",
    default="1.27",
    stable="1.29",
    needs=NEEDS,
    docs="https://kep.k8s.io/3107",
    seconds=8,
)
def test_csi_node_expand_secret(cluster, namespace, observed):
    """The Secret that a volume's nodeExpandSecretRef names MUST reach the driver with the expansion, and no sooner."""
    data = {"passphrase": namespace.name}
    namespace.create({"kind": "Secret", "metadata": {"name": "expand"}, "stringData": data})
    with driven(
        cluster, namespace, {"nodeExpandSecretRef": {"namespace": namespace.name, "name": "expand"}}
    ) as volumes:
        volume = volumes.claim("data")
        kept = dig(cluster.get("PersistentVolume", volume), "spec.csi.nodeExpandSecretRef")
        namespace.patch(CLAIM, "data", {"spec": {"resources": {"requests": {"storage": "2Gi"}}}})
        cluster.wait(
            "PersistentVolume",
            volume,
            lambda found: dig(found, "spec.capacity.storage") == "2Gi",
            "to grow",
            judged=False,
        )
        namespace.start(namespace.pod("user", **mounting_claim("data")))
        expansion = namespace.until("the expansion on the node", lambda: volumes.driver.expanded, seconds=150)[0]
        assert not volumes.request_for(volume)["secrets"]
    if not expansion["secrets"]:
        return observed.absent("the field is kept, but the kubelet ignores it" if kept else "the field is dropped")
    assert expansion["secrets"] == data
    return observed.present()
