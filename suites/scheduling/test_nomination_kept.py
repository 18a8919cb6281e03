import pytest

from kubematrix.parts.fake_nodes import fake_nodes
from kubematrix.parts.webhooks import Refusal, admission_webhook
from kubematrix.testing import dig


@pytest.mark.behaviour(
    "scheduling/nomination-kept",
    gate="NominatedNodeNameForExpectation",
    alpha="1.34",
    until="1.35",
    backported=tuple(f"1.{minor}.0" for minor in range(17, 24)),  # they had yet to learn to clear it
    withdrawn="1.23.2",
    needs=["controllers", "cluster-changes", "machines"],
    docs=["https://kep.k8s.io/5278", "https://github.com/kubernetes/kubernetes/pull/133276"],
    seconds=8,
)
def test_nomination_kept(cluster, namespace, observed):
    """A pod MUST keep its nominatedNodeName when its binding fails. A webhook refuses it.

    The release notes of 1.34 name no condition, but it takes the gate, and an attempt in which no node fits still
    clears it. Schedulers before 1.23.2 kept it too.
    """
    refused = []

    def review(request):
        if request["name"] == "stuck":
            refused.append(request["uid"])
            raise Refusal("this pod may not be bound")

    with (
        fake_nodes(cluster, namespace) as nodes,
        admission_webhook(cluster, namespace, review, resources=["pods/binding"]),
    ):
        (node,) = nodes.names

        def fail_again():
            before = len(refused)
            nodes.wait_for_scheduler(node)  # an old scheduler tries again only for a change in the cluster
            namespace.until("a further binding to be refused", lambda: len(refused) > before, seconds=120)

        namespace.create(nodes.pod("stuck"))
        namespace.until("the binding to be refused", lambda: refused)
        namespace.patch("Pod", "stuck", {"status": {"nominatedNodeName": node}}, subresource="status")
        nodes.wait_for_scheduler(node)
        fail_again()
        fail_again()  # so the scheduler has dealt with the one before
        pod = namespace.get("Pod", "stuck")
        namespace.delete("Pod", "stuck")
    assert not dig(pod, "spec.nodeName")
    if not (nominated := dig(pod, "status.nominatedNodeName")):
        return observed.absent("the failure cleared it")
    assert nominated == node
    return observed.present()
