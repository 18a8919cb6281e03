import re

import pytest

from kubematrix.testing import dig

from ..samples import NO_NODE, workload


@pytest.mark.behaviour(
    "workloads/scaling-event-text",
    default="1.32",
    needs="controllers",
    breaking=True,
    remedy="Read the Deployment's replicas in alerts that parsed these events.",
)
def test_scaling_event_text(namespace, observed):
    """A Deployment's scaling event MUST say "from OLD to NEW"."""
    namespace.create(workload(nodeSelector=NO_NODE)(namespace, "a"))
    namespace.wait("Deployment", "a", lambda one: dig(one, "status.replicas") == 1, "to have its pod")
    namespace.patch("Deployment", "a", {"spec": {"replicas": 2}})
    (said,) = namespace.until(
        "the event", lambda: [one["message"] for one in namespace.events("a") if " to 2" in one["message"]]
    )
    if re.search(r"-\w+ to 2( from 1)?$", said):
        return observed.absent(said)
    assert said.endswith(" from 1 to 2")
    return observed.present()
