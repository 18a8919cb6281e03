import json

import pytest

from .windows import DOCS, powershell_output, windows_nodes

SERVICES = (
    "ConvertTo-Json @(Get-CimInstance Win32_Service | Where-Object PathName -match 'kube(let|-proxy)' "
    "| Select-Object PathName, State, AcceptStop, @{n='Program'; e={(Get-Process -Id $_.ProcessId).Name}})"
)
ON_HOST = {"windowsOptions": {"hostProcess": True, "runAsUserName": "NT AUTHORITY\\SYSTEM"}}


@pytest.mark.behaviour(
    "node/windows-service",
    needs=["windows", "cluster-changes"],
    follows="node",
    docs=[DOCS],
    seconds=30,
    unverified="It has never run, for lack of a Windows node.",
)
def test_windows_service(cluster, namespace, observed):
    """With --windows-service, the kubelet and kube-proxy MUST run as Windows services that accept a stop request.

    The service control manager is asked from a HostProcess pod. It reports a service as running only once the program
    has answered it. Nothing is stopped, since the node is in use.
    """
    node = windows_nodes(cluster)[0]
    probe = namespace.try_create(namespace.pod("probe", securityContext=ON_HOST, hostNetwork=True), dry_run=True)
    if probe.dropped("spec.securityContext.windowsOptions.hostProcess"):
        pytest.skip("needs HostProcess pods, which are on by default from 1.23")

    output = powershell_output(namespace, "services", node, SERVICES, securityContext=ON_HOST, hostNetwork=True)
    services = [service for service in json.loads(output) if "--windows-service" in service["PathName"]]
    if not all(any(name in service["PathName"] for service in services) for name in ("kubelet", "kube-proxy")):
        pytest.skip("needs a Windows node whose kubelet and kube-proxy are set up with --windows-service")
    for service in services:
        assert (service["State"], service["AcceptStop"]) == ("Running", True), service
    assert {"kubelet", "kube-proxy"} <= {service["Program"] for service in services}, "a wrapper answers for them"
    return observed.present()
