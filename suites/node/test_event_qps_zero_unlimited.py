from collections import Counter

import pytest

from kubematrix.parts.own_node import own_node
from kubematrix.testing import ObjectsWith

from ..tables import NEVER_SEEN
from .own import OWN_NODE

CONFIG = {"kind": "KubeletConfiguration", "eventRecordQPS": 0, "eventBurst": 1}
PODS, CONTAINERS = 2, 9
"""Each container draws two events. From ten containers on, a pod's would be merged."""
OLD_MOST = 7
"""In one second: the rate of 5, the burst, and a request that was under way."""


@pytest.mark.behaviour(
    "node/event-qps-zero-unlimited",
    default="1.37",
    breaking=True,
    remedy="Where eventRecordQPS is 0, which meant 5 a second, set the number that you want.",
    affects=ObjectsWith("eventRecordQPS", "0", kind="KubeletConfiguration"),
    docs="https://kubernetes.io/docs/reference/config-api/kubelet-config.v1beta1/",
    unverified=NEVER_SEEN,
    seconds=20,
    **OWN_NODE,
)
def test_event_qps_zero_unlimited(cluster, namespace, observed):
    """A kubelet with eventRecordQPS: 0 MUST send a burst of events faster than 5 a second."""

    def arrivals():
        ours = (event for event in namespace.events() if event["reason"] in ("ErrImageNeverPull", "Failed"))
        return Counter(event["metadata"]["creationTimestamp"] for event in ours)

    with own_node(cluster, namespace) as node:
        node.start(CONFIG)
        for number in range(PODS):
            pod = node.pod(f"p{number}", container={"image": "localhost/missing:1", "imagePullPolicy": "Never"})
            pod["spec"]["containers"] = [pod["spec"]["containers"][0] | {"name": f"c{n}"} for n in range(CONTAINERS)]
            namespace.create(pod)
        by_second = node.until("every event", arrivals, lambda seen: sum(seen.values()) >= PODS * CONTAINERS * 2)
    if max(by_second.values()) <= OLD_MOST:
        return observed.absent("they trickle in, at about 5 a second")
    observed.affected(CONFIG, control=CONFIG | {"eventRecordQPS": 5})
    return observed.present()
