import pytest

from kubematrix.parts.pod_resources import PodResources
from kubematrix.parts.rpc import RpcError


@pytest.mark.behaviour(
    "node/pod-resources-active-only",
    gate="KubeletPodResourcesListUseActivePods",
    default="1.34",
    needs=["node", "machines"],
    follows="node",
    breaking=True,
    remedy="Have exporters read finished pods from the API server. "
    "Until they do, turn the kubelet's gate KubeletPodResourcesListUseActivePods off.",
    docs="https://kubernetes.io/docs/concepts/extend-kubernetes/compute-storage-net/device-plugins/#grpc-endpoint-list",
    seconds=8,
)
def test_pod_resources_active_only(cluster, namespace, observed):
    """List of the kubelet's pod-resources API MUST have a running pod, and leave out one that has succeeded."""
    namespace.create(namespace.pod("done", "true", restartPolicy="Never"))
    done = namespace.wait("Pod", "done", lambda pod: pod["status"]["phase"] == "Succeeded", "to succeed", judged=False)
    node = done["spec"]["nodeName"]
    namespace.start(namespace.pod("running", nodeName=node))
    try:
        names = sorted(pod["name"] for pod in PodResources(cluster, node).list(namespace.name))
    except RpcError as error:
        if error.code == "UNIMPLEMENTED":
            return observed.absent(f"the kubelet says: {error.details}")
        raise
    if names == ["done", "running"]:
        return observed.absent("it has both")
    assert names == ["running"]
    return observed.present()
