import pytest

from kubematrix.parts.device_plugin import device_plugin
from kubematrix.testing import NotRun


@pytest.mark.behaviour(
    "node/device-plugin-cdi",
    gate="DevicePluginCDIDevices",
    alpha="1.28",
    default="1.29",
    stable="1.31",
    needs=["controllers", "node", "machines", "cluster-changes"],
    follows="node",
    breaking=True,
    remedy="Where a device plugin names CDI devices, have containerd 1.7.2 or later by 1.32. "
    "From then on, the kubelet no longer passes the names as annotations too.",
    docs=[
        "https://kubernetes.io/docs/concepts/extend-kubernetes/compute-storage-net/device-plugins/",
        "https://kep.k8s.io/4009",
    ],
    seconds=15,
)
def test_device_plugin_cdi(cluster, namespace, observed):
    """A container MUST get the devices that a device plugin names only in cdi_devices.

    The control names its device in an annotation, which every kubelet hands on to the runtime.
    """
    resource = f"{namespace.name}.test/gpu"

    def gets_device(delivery):
        plugin.delivery = delivery
        namespace.start(namespace.pod(delivery, container={"resources": {"limits": {resource: "1"}}}))
        files = namespace.exec(delivery, "ls /dev/gpu-*").stdout.split()
        assert files in ([], [f"/dev/{device}" for device in plugin.allocations[-1]])
        return bool(files)

    with device_plugin(cluster, resource, count=2) as plugin:
        control = gets_device("cdi-annotation")
        if gets_device("cdi"):
            return observed.present()
    if not control:
        raise NotRun("needs a container runtime with CDI. Set enable_cdi in containerd 1.7, or use containerd 2.")
    return observed.absent("the container starts without the device")
