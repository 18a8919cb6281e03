import pytest

from kubematrix.parts.pod_resources import PodResources
from kubematrix.parts.rpc import RpcError


@pytest.mark.behaviour(
    "node/pod-resources-get",
    gate="KubeletPodResourcesGet",
    alpha="1.27",
    default="1.34",
    stable="1.36",
    needs=["node", "machines"],
    follows="node",
    docs=[
        "https://kubernetes.io/docs/concepts/extend-kubernetes/compute-storage-net/device-plugins/#grpc-endpoint-get",
        "https://kep.k8s.io/3695",
    ],
    seconds=3,
)
def test_pod_resources_get(cluster, namespace, observed):
    """The kubelet's pod-resources API MUST answer Get with one running pod and its containers."""
    pod = namespace.start(namespace.pod("watched"))
    client = PodResources(cluster, pod["spec"]["nodeName"])
    try:
        found = client.get(namespace.name, "watched")
    except RpcError as error:
        if error.code == "UNIMPLEMENTED":
            return observed.absent(f"the kubelet says: {error.details}")
        if "Get method disabled" in error.details:
            assert [pod["name"] for pod in client.list(namespace.name)] == ["watched"]
            return observed.absent("Get is disabled, though List knows the pod")
        raise
    assert (found["namespace"], found["name"]) == (namespace.name, "watched")
    assert [container["name"] for container in found["containers"]] == ["main"]
    with pytest.raises(RpcError, match="not found"):
        client.get(namespace.name, "unknown")
    return observed.present()
