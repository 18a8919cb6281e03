import pytest


@pytest.mark.behaviour(
    "kubectl/delete-names-namespace",
    default="1.34",
    needs="binaries",
    breaking=True,
    remedy="Use -o name in scripts that match the whole line.",
)
def test_delete_names_namespace(namespace, observed, kubectl):
    """`kubectl delete` MUST name the namespace of what it deleted."""
    namespace.create("configmap.yaml", name="a", data={})
    said = kubectl("delete", "configmap/a").stdout.strip()
    assert not namespace.find("ConfigMap", "a")
    if said == 'configmap "a" deleted':
        return observed.absent(said)
    assert said == f'configmap "a" deleted from {namespace.name} namespace'
    return observed.present()
