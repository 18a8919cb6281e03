import pytest

from kubematrix.parts.fake_nodes import fake_nodes
from kubematrix.testing import Flags

from ..workloads.evictions import budget
from ..workloads.reported import report


@pytest.mark.behaviour(
    "kubectl/drain-continues",
    default="1.23",
    needs=["binaries", "cluster-changes"],
    breaking=True,
    affects=Flags("kubectl drain", ("ignore-errors",)),
    harm="may-stop",  # kubectl is not upgraded along with the cluster
    remedy="Drain one node at a time where a failure must stop the rest, and drop --ignore-errors.",
    seconds=4,
)
def test_drain_continues(cluster, namespace, observed, kubectl):
    """`kubectl drain` of several nodes MUST go on to the next after one fails, and still exit with an error.

    The first node's pod has two disruption budgets, so its eviction fails at once. The flag --ignore-errors, which
    used to ask for this, is refused.
    """
    for name in "ab":
        namespace.create(budget(name, selector={"matchLabels": {"app": "stuck"}}))
    with fake_nodes(cluster, namespace, 2) as nodes:
        for name, node in zip(("stuck", "free"), nodes.names, strict=True):
            labels = {"app": name, "of": namespace.name}
            namespace.create(nodes.pod(name, labels=labels, nodeName=node, terminationGracePeriodSeconds=0))
            report(cluster, namespace, name)
        drain = ["drain", "--force", f"--pod-selector=of={namespace.name}"]
        output = kubectl(*drain, *nodes.names)
        assert output.status == 1 and "more than one PodDisruptionBudget" in output.stderr, output
        assert namespace.find("Pod", "stuck")
        if namespace.find("Pod", "free"):
            alone = kubectl(*drain, nodes.names[1])
            assert alone.ok and not namespace.find("Pod", "free"), alone
            return observed.absent("it aborts before the second node")
        subject = [*drain, "--ignore-errors", nodes.names[1]]
        assert "unknown flag: --ignore-errors" in kubectl(*subject).stderr
    observed.affected(["kubectl", *subject], control=["kubectl", *drain, *nodes.names])
    return observed.present()
