import pytest


@pytest.mark.behaviour("kubectl/interactive-delete", default="1.29", needs="binaries", docs="https://kep.k8s.io/3895")
def test_interactive_delete(namespace, observed, kubectl):
    """`kubectl delete -i` MUST delete an object only after a yes."""
    namespace.create("configmap.yaml", name="a", data={})
    declined = kubectl("delete", "configmap/a", "--interactive", stdin="n\n")
    if "unknown flag: --interactive" in declined.stderr:
        return observed.absent("the flag is unknown")
    assert "configmap/a" in declined.stdout and namespace.find("ConfigMap", "a"), declined
    assert kubectl("delete", "configmap/a", "--interactive", stdin="y\n").ok
    assert not namespace.find("ConfigMap", "a")
    return observed.present()
