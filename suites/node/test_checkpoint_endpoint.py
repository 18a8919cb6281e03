import pytest

from kubematrix.testing import dig


@pytest.mark.behaviour(
    "node/checkpoint-endpoint",
    gate="ContainerCheckpoint",
    alpha="1.25",
    default="1.30",
    needs=["node", "cluster-changes", "machines"],
    follows="node",
    docs=["https://kubernetes.io/docs/reference/node/kubelet-checkpoint-api/", "https://kep.k8s.io/2008"],
    seconds=4,
    unverified="No archive has been seen, for lack of a node with CRIU. Only the runtime's refusal has.",
)
def test_checkpoint_endpoint(cluster, namespace, observed):
    """The kubelet MUST pass a request to checkpoint a container to the runtime, and give its archive or its error."""
    node = namespace.start(namespace.pod("a"))["spec"]["nodeName"]

    def checkpoint(container):
        return cluster.api.request(
            "POST", cluster.path("Node", node, f"proxy/checkpoint/{namespace.name}/a/{container}")
        )

    reply, control = checkpoint("main"), checkpoint("other")
    if reply.status == 404 and "page not found" in reply.text:
        return observed.absent("the kubelet has no such path")
    assert control.status == 404 and "container other" in control.text, control
    if reply.ok:
        archive = cluster.machine(node).path(dig(reply.body, "items[0]"))
        assert archive.stat().st_size
        archive.unlink()
    else:
        assert reply.status == 500 and "rpc error" in reply.text, reply
    return observed.present()
