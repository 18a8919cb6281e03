import os

import pytest

from . import kubelet
from .scheduling import wait_unschedulable
from .windows import START_SECONDS, windows_nodes, windows_pod


@pytest.mark.behaviour(
    "node/windows-device-plugin",
    default="1.21",
    needs=["windows", "controllers"],
    follows="node",
    docs=["https://github.com/kubernetes/kubernetes/pull/93285"],
    seconds=30,
    unverified="It has never run, for lack of a Windows node. Name the device's resource in KUBEMATRIX_WINDOWS_DEVICE.",
)
def test_windows_device_plugin(cluster, namespace, observed):
    """A Windows kubelet MUST take a device plugin's registration, and allocate its devices through it, exclusively.

    One vendor lists this under 1.20; upstream has it from 1.21. Our own plugin runs on Linux alone, so this uses one
    that is on the node already, whose devices must be free. Name its resource in KUBEMATRIX_WINDOWS_DEVICE, as in
    microsoft.com/directx: without that, a kubelet that refuses it looks like a node without a plugin, and is not run.
    """

    def count(node, name, resource):
        return kubelet.metric(
            cluster, node["metadata"]["name"], f"kubelet_device_plugin_{name}", resource_name=resource
        )

    named = os.environ.get("KUBEMATRIX_WINDOWS_DEVICE")
    offers = [
        (node, resource, amount)
        for node in windows_nodes(cluster)
        for resource, amount in node["status"]["allocatable"].items()
        if (resource == named if named else "/" in resource)
        and amount != "0"
        and count(node, "registration_total", resource)
    ]
    if named and not offers:
        return observed.absent(f"no Windows kubelet has taken the plugin for {named}")
    if not offers:
        pytest.skip("needs a device plugin that is registered on a Windows node: install one")
    node, resource, amount = offers[0]

    def create_pod(name, devices):
        namespace.create(windows_pod(namespace, name, node, container={"resources": {"limits": {resource: devices}}}))

    before = count(node, "alloc_duration_seconds_count", resource)
    create_pod("all", amount)
    namespace.wait_ready("all", seconds=START_SECONDS)
    assert count(node, "alloc_duration_seconds_count", resource) > before, "the plugin was not asked"
    create_pod("one-more", "1")
    wait_unschedulable(namespace, "one-more", f"Insufficient {resource}")
    return observed.present()
