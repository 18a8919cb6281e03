import pytest


@pytest.mark.behaviour(
    "kubectl/default-container",
    default="1.21",
    stable="1.27",
    needs=["binaries", "node"],
    follows="control-plane",
    docs="https://kep.k8s.io/2227",
    seconds=5,
)
def test_default_container(observed, kubectl, two_containers):
    """`kubectl exec` without -c MUST run in the container that the annotation default-container names."""

    def where(*flags):
        return kubectl("exec", "a", *flags, "--", "sh", "-c", "echo $WHO").stdout.strip()

    two_containers(**{"kubectl.kubernetes.io/default-container": "second"})
    assert where("-c=first") == "first"
    if (chosen := where()) == "first":
        return observed.absent("it runs in the first")
    assert chosen == "second"
    return observed.present()
