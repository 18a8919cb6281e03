import pytest

from kubematrix.testing import PodsWith


@pytest.mark.behaviour(
    "node/cluster-critical-oom-score",
    default="1.22",
    needs=["node", "flags"],  # so never on someone's own cluster, where these pods could preempt others
    follows="node",
    breaking=True,
    affects=PodsWith("priorityClassName", "system-cluster-critical"),
    remedy="Make such pods Guaranteed, or node-critical, if they must outlive memory pressure.",
    seconds=4,
)
def test_cluster_critical_oom_score(namespace, observed):
    """A cluster-critical BestEffort pod MUST be the first for the OOM killer. A node-critical one is the last."""
    subject, control = (
        namespace.create(
            namespace.pod(level, "cat /proc/self/oom_score_adj", priorityClassName=f"system-{level}-critical")
        )
        for level in ("cluster", "node")
    )
    protected, score = (int(namespace.output_of(level)) for level in ("node", "cluster"))
    assert protected <= 0  # a runtime can't go below its own score
    if score == protected:
        return observed.absent("both are protected")
    assert score == 1000
    observed.affected(subject, control=control)
    return observed.present()
