import pytest

from kubematrix.testing import Field, PodsWith

SCRIPT = "cat /proc/self/oom_score_adj"


@pytest.mark.behaviour(
    "node/cluster-critical-oom-score",
    default="1.22",
    needs=["node", "flags"],  # so never on someone's own cluster, where these pods could preempt others
    follows="node",
    breaking=True,
    # A Burstable one loses its protection too, but that would name the CoreDNS of every cluster.
    affects=PodsWith("priorityClassName", "system-cluster-critical", unless=Field("containers[].resources.*.*")),
    remedy="Make such pods Guaranteed, or node-critical, if they must outlive memory pressure.",
    seconds=4,
)
def test_cluster_critical_oom_score(namespace, observed):
    """A cluster-critical BestEffort pod MUST be the first for the OOM killer. A node-critical one is the last."""
    subject, control = (
        namespace.create(namespace.pod(level, SCRIPT, priorityClassName=f"system-{level}-critical"))
        for level in ("cluster", "node")
    )
    limits = {"resources": {"limits": {"cpu": "200m", "memory": "32Mi"}}}
    guaranteed = namespace.create(
        namespace.pod("guaranteed", SCRIPT, container=limits, priorityClassName="system-cluster-critical")
    )
    protected, score = (int(namespace.output_of(level)) for level in ("node", "cluster"))
    assert protected <= 0  # a runtime can't go below its own score
    assert int(namespace.output_of("guaranteed")) <= 0
    if score == protected:
        return observed.absent("both are protected")
    assert score == 1000
    observed.affected(subject, control=control)
    observed.affected(control=guaranteed)
    return observed.present()
