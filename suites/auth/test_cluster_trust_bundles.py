import secrets

import pytest

from ..samples import thing
from .certificates import Authority
from .projections import ONLY_BY_GATE, projecting

KIND = "ClusterTrustBundle"


@pytest.mark.behaviour(
    "auth/cluster-trust-bundles",
    gate="ClusterTrustBundleProjection",
    also_gates="ClusterTrustBundle",
    alpha="1.29",
    default="1.37",
    stable="1.37",
    needs=["node", "cluster-changes"],
    breaking=True,
    remedy="Users of the alpha: write ClusterTrustBundles as certificates.k8s.io/v1.",
    docs="https://kep.k8s.io/3257",
    unverified=ONLY_BY_GATE,
    seconds=8,
)
def test_cluster_trust_bundles(cluster, namespace, observed):
    """A projected clusterTrustBundle MUST give a pod the bundle's certificates, and later those that are added."""
    if not (pod := projecting(namespace, "clusterTrustBundle", name=namespace.name, path="roots.pem")):
        return observed.absent("the source is dropped")
    first, second = Authority().pem, Authority().pem
    cluster.create(thing(KIND, spec={"trustBundle": first})(namespace, namespace.name))
    namespace.start(pod, judged=True)
    assert namespace.exec("a", "cat /a/roots.pem").stdout == first
    cluster.patch(KIND, namespace.name, {"spec": {"trustBundle": first + second}})

    def read():
        # A change to the pod has the kubelet look at its volumes now, and not within a minute or two.
        namespace.patch("Pod", "a", {"metadata": {"annotations": {"kubematrix/look": secrets.token_hex(4)}}})
        return namespace.exec("a", "cat /a/roots.pem").stdout

    namespace.until("the second certificate", read, lambda text: text in (first + second, second + first))
    return observed.present()
