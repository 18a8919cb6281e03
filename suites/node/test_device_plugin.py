import pytest

from kubematrix.parts.device_plugin import device_plugin

from .scheduling import wait_unschedulable


@pytest.mark.behaviour(
    "node/device-plugin",
    needs=["controllers", "node", "machines", "cluster-changes"],
    docs=[
        "https://kubernetes.io/docs/concepts/extend-kubernetes/compute-storage-net/device-plugins/",
        "https://kep.k8s.io/3573",
    ],
    seconds=18,
)
def test_device_plugin(cluster, namespace, observed):
    """A plugin's devices MUST become allocatable, and each MUST go to one container, with its files and variables.

    The control is a pod that asks for one before the plugin has registered.
    """
    resource = f"{namespace.name}.test/gpu"

    def create_pod(name):
        namespace.create(namespace.pod(name, container={"resources": {"limits": {resource: "1"}}}))

    def device_of(pod):
        namespace.wait_ready(pod)
        device, *files = namespace.exec(pod, "echo $GPUS; ls /dev/gpu-*").stdout.split()
        assert files == [f"/dev/{device}"]
        assert namespace.exec(pod, ["head", "-c", "4", *files]).stdout == "\0" * 4
        return device

    create_pod("first")
    wait_unschedulable(namespace, "first", f"Insufficient {resource}")
    with device_plugin(cluster, resource, count=2) as plugin:
        create_pod("second")
        assert sorted([device_of("first"), device_of("second")]) == plugin.devices
        create_pod("third")
        wait_unschedulable(namespace, "third", f"Insufficient {resource}")
    return observed.present()
