import pytest


@pytest.mark.behaviour(
    "networking/hostname-override",
    gate="HostnameOverride",
    alpha="1.34",
    default="1.35",
    stable="1.37",
    needs="node",
    docs="https://kep.k8s.io/4762",
    seconds=4,
)
def test_hostname_override(namespace, observed):
    """A pod's hostname MUST be its hostnameOverride, and not its name."""
    namespace.create(namespace.pod("a", "hostname", hostnameOverride="db.kubematrix.test"))
    if (name := namespace.output_of("a").strip()) == "a":
        return observed.absent("it is the pod's name")
    assert name == "db.kubematrix.test"
    return observed.present()
