import pytest

from kubematrix.testing import dig

from .windows import DOCS, powershell_output, windows_nodes

ISOLATED = {"experimental.windows.kubernetes.io/isolation-type": "hyperv"}
KERNEL_UPTIME = "[int64]([Diagnostics.Stopwatch]::GetTimestamp() / [Diagnostics.Stopwatch]::Frequency)"


@pytest.mark.behaviour(
    "node/windows-hyperv-isolation",
    gate="HyperVContainer",
    alpha="1.10",
    until="1.21",
    needs=["windows", "docker"],
    follows="node",
    docs=[DOCS],
    seconds=60,
    unverified="It has never run, for lack of a Windows node.",
)
def test_windows_hyperv_isolation(cluster, namespace, observed):
    """A one-container pod that is annotated for Hyper-V isolation MUST run on a kernel of its own.

    It was never on by default. The control runs first, on the node's kernel, so only a kernel that started later can
    show a shorter uptime.
    """
    on_docker = [
        node
        for node in windows_nodes(cluster)
        if dig(node, "status.nodeInfo.containerRuntimeVersion").startswith("docker://")
    ]
    if not on_docker:
        pytest.skip("needs a Windows node that runs Docker")
    control = int(powershell_output(namespace, "control", on_docker[0], KERNEL_UPTIME))
    annotated = int(powershell_output(namespace, "annotated", on_docker[0], KERNEL_UPTIME, annotations=ISOLATED))
    if annotated >= control:
        return observed.absent("the pod shares the node's kernel")
    return observed.present()
