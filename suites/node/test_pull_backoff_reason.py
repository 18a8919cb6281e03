import pytest

from kubematrix.testing import dig

from .kubelet import first_node


@pytest.mark.behaviour(
    "node/pull-backoff-reason",
    default="1.32",
    needs=["node", "machines"],
    follows="node",
    breaking=True,
    remedy="Have alerts match the reason ImagePullBackOff, or only the beginning of the message.",
    seconds=18,
)
def test_pull_backoff_reason(cluster, namespace, observed):
    """While a pull backs off, the container's waiting message MUST go on with the last pull's error."""
    node = first_node(cluster)
    with cluster.machine(node).socket() as closed:
        closed.bind(("127.0.0.1", 0))  # nobody else's, and it doesn't listen
        image = f"127.0.0.1:{closed.getsockname()[1]}/missing:1"
        namespace.create(namespace.pod("a", container={"image": image}, nodeName=node))
        waiting = namespace.until(
            "the pull to back off",
            lambda: dig(namespace.get("Pod", "a"), "status.containerStatuses[0].state.waiting", {}),
            lambda state: state.get("reason") == "ImagePullBackOff",
        )
        namespace.delete("Pod", "a")
    beginning = f'Back-off pulling image "{image}"'
    if waiting["message"] == beginning:
        return observed.absent("it ends after the image's name")
    assert waiting["message"].startswith(beginning) and "connection refused" in waiting["message"]
    return observed.present()
