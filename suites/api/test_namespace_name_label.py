import pytest


@pytest.mark.behaviour(
    "api/namespace-name-label",
    gate="NamespaceDefaultLabelName",
    default="1.21",
    stable="1.22",
    needs="cluster-changes",
    docs="https://kep.k8s.io/2161",
)
def test_namespace_name_label(cluster, namespace, observed):
    """A namespace MUST be found by a label with its name, which can't be changed."""
    label = "kubernetes.io/metadata.name"
    patched = cluster.patch("Namespace", namespace.name, {"metadata": {"labels": {label: "other", "own": "kept"}}})
    assert patched["metadata"]["labels"]["own"] == "kept"
    if patched["metadata"]["labels"][label] == "other":
        return observed.absent("the label is anybody's")
    assert [one["metadata"]["name"] for one in cluster.list("Namespace", labels={label: namespace.name})] == [
        namespace.name
    ]
    return observed.present()
