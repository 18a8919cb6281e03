"""Pods on Windows nodes. --k8s-image must name an image that has a Windows build, with sh and PowerShell."""

from kubematrix.testing import dig

DOCS = "https://kubernetes.io/docs/concepts/windows/intro/"
START_SECONDS = 600  # Windows images are large


def windows_nodes(cluster):
    return [node for node in cluster.list("Node") if dig(node, "status.nodeInfo.operatingSystem") == "windows"]


def windows_pod(namespace, name, node, script=None, *, container=None, **spec):
    """As `namespace.pod`, without the settings that only Linux has."""
    defaults = {
        "securityContext": None,
        "nodeSelector": {"kubernetes.io/hostname": node["metadata"]["labels"]["kubernetes.io/hostname"]},
        "tolerations": [{"operator": "Exists", "effect": "NoSchedule"}],
    }
    pod = namespace.pod(name, script or "sleep 86400", **defaults)
    del pod["spec"]["containers"][0]["securityContext"]
    pod["spec"]["containers"][0] |= container or {}
    pod["spec"] |= spec
    return pod


def powershell_output(namespace, name, node, script, *, annotations=None, **spec):
    pod = windows_pod(namespace, name, node, container={"command": ["powershell", "-Command", script]}, **spec)
    pod["metadata"]["annotations"] = annotations or {}
    namespace.create(pod)
    namespace.wait_ended(name, seconds=START_SECONDS)
    return namespace.output_of(name)
