"""The special cluster of the storage and scheduling tests."""

from kubematrix.testing import Setup


def spare(version):
    """It serves every API version that it can, and leaves two controllers for tests to run themselves."""
    controllers = "*,bootstrapsigner,tokencleaner,-persistentvolume-binder"
    if not version.at_least("1.29"):
        return Setup(flags={"controller-manager": {"controllers": controllers}})
    gates = {
        "VolumeAttributesClass": not version.at_least("1.34"),
        "MultiCIDRServiceAllocator": version.at_least("1.31") and not version.at_least("1.33"),
        "GenericWorkload": version.at_least("1.36"),
    }
    return Setup(
        gates={gate: True for gate, wanted in gates.items() if wanted},
        runtime_config={"api/all": True},
        flags={"controller-manager": {"controllers": f"{controllers},-taint-eviction-controller"}},
    )
