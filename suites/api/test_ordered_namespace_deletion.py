import pytest

from kubematrix.testing import dig

from ..samples import NO_NODE, pod


@pytest.mark.behaviour(
    "api/ordered-namespace-deletion",
    gate="OrderedNamespaceDeletion",
    alpha="1.30.11",
    default="1.33",
    stable="1.34",
    needs=["controllers", "cluster-changes"],
    docs="https://kep.k8s.io/5080",
    breaking=True,
    remedy="Where a pod's finalizer waits for another object of its namespace to go, clear it without that wait.",
    seconds=25,
    tags="core",
    uses="namespace-controller",
)
def test_ordered_namespace_deletion(cluster, observed):
    """When a namespace is deleted, its other objects MUST stay until its pods are gone."""
    doomed, later = cluster.new_namespace(), cluster.new_namespace()
    doomed.create({"kind": "ConfigMap", "metadata": {"name": "other"}})
    doomed.create(pod({"finalizers": ["kubematrix.test/held"]}, nodeSelector=NO_NODE)(doomed, "held"))
    try:
        cluster.delete("Namespace", doomed.name)
        doomed.wait("Pod", "held", lambda found: dig(found, "metadata.deletionTimestamp"), "to be deleted")
        # The conditions are no witness: while pods hold it up, they say that all content is gone.
        cluster.delete("Namespace", later.name)
        cluster.wait_gone("Namespace", later.name, judged=False)
        doomed.get("Pod", "held")
        stayed = doomed.find("ConfigMap", "other")
    finally:
        doomed.try_patch("Pod", "held", {"metadata": {"finalizers": None}})
    if not stayed:
        return observed.absent("the ConfigMap went while the pod remained")
    doomed.wait_gone("ConfigMap", "other")
    return observed.present()
