import pytest

from kubematrix.testing import ClusterError, dig

from .authorities import ROOT_CA, assert_is_the_clusters

PUBLISHER = "system:controller:root-ca-cert-publisher"


def new_namespace(cluster):
    """The harness waits for the ConfigMap too, and takes its absence for an error. Here it is the verdict."""
    try:
        return cluster.new_namespace()
    except ClusterError as error:
        if f"no ConfigMap {ROOT_CA}" in str(error):
            # Not WaitExpired: the harness would test the cluster's pace in a further namespace, which lacks it too.
            raise AssertionError(f"a new namespace should get the ConfigMap {ROOT_CA}, but never did") from None
        raise


@pytest.mark.behaviour(
    "core/root-ca",
    gate="RootCAConfigMap",
    default="1.20",
    stable="1.21",
    needs="controllers",
    uses=("service-accounts",),
    docs="https://kubernetes.io/docs/tasks/run-application/access-api-from-pod/#directly-accessing-the-rest-api",
    seconds=1,
)
def test_root_ca(cluster, observed):
    """A new namespace MUST get the ConfigMap kube-root-ca.crt, which MUST be restored after an edit and a deletion."""
    namespace = new_namespace(cluster)
    if not namespace.find("ConfigMap", ROOT_CA) and not cluster.find("ClusterRole", PUBLISHER):
        assert not cluster.in_namespace("default").find("ConfigMap", ROOT_CA), "only the new namespace lacks it"
        return observed.absent("no namespace has it, and no controller has the role to publish it")
    first = namespace.wait("ConfigMap", ROOT_CA, seconds=45)
    assert_is_the_clusters(cluster, dig(first, "data", {}).get("ca.crt", ""), ROOT_CA)

    def restored(after):
        what = f"to be restored after {after}"
        return namespace.wait("ConfigMap", ROOT_CA, lambda found: found.get("data") == first["data"], what, seconds=45)

    edited = namespace.patch("ConfigMap", ROOT_CA, {"data": {"ca.crt": "wrong"}})
    assert edited["data"]["ca.crt"] == "wrong", f"the edit should be stored at first, but gave {edited['data']}"
    restored("an edit")
    namespace.delete("ConfigMap", ROOT_CA)
    assert restored("a deletion")["metadata"]["uid"] != first["metadata"]["uid"], f"{ROOT_CA} was never deleted"
    return observed.present()
