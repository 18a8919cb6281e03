"""Broken clusters on which this folder's tests must fail, for scripts/dev/broken-cluster."""

from kubematrix.testing.mutations import Mutation, rewrites, schedules_with, sets

from ..admission.mutations import FIRST, SECOND, without_plugins

_NO_PORT_MAPPINGS = (
    """PATH=/usr/bin:/bin sed -i 's/"portMappings": *true/"portMappings": false/' "$HOME"/cni-*/*.conflist"""
)

MUTATIONS = [
    Mutation(
        "the network plugin ignores hostPort",
        {"core/host-ports": "to answer at the host port"},
        before={"kubelet": f'case "$*" in *--config=*) {_NO_PORT_MAPPINGS}; esac'},
        **FIRST,
    ),
    Mutation(
        "the scheduler never preempts",
        dict.fromkeys(("core/preemption", "core/preemption-condition"), "urgent to displace another"),
        before=schedules_with({"postFilter": {"disabled": [{"name": "DefaultPreemption"}]}}),
        spares=("core/schedule-fit",),
        **FIRST,
    ),
    Mutation(
        "a key of a pod's nodeSelector is lost",
        {"core/node-selector": "the pod blue should stay pending"},
        before=rewrites(
            "pods",
            "'kubematrix.test/colour' in object.spec.?nodeSelector.orValue({})",
            '[JSONPatch{op: "remove", path: "/spec/nodeSelector/kubematrix.test~1colour"}]',
        ),
        **FIRST,
    ),
    Mutation(
        "a toleration ends too soon",
        {"core/taint-eviction": "the pod soon should stay for 4 s"},
        before=rewrites(
            "pods",
            "object.spec.?tolerations[?1].key.orValue('') == 'kubematrix.test/evicting'"
            " && object.spec.tolerations[1].?tolerationSeconds.orValue(0) == 4",
            sets("/spec/tolerations/1/tolerationSeconds", "2"),
        ),
        **FIRST,
    ),
    Mutation(
        "admission ignores a pod's RuntimeClass",
        {"core/runtime-class": "should have the overhead"},
        flags=without_plugins("RuntimeClass"),
        **FIRST,
    ),
    Mutation(
        "the scheduler ignores what a node has left, and which of its ports are taken",
        {
            "core/schedule-fit": "should stay pending|should not share a node",
            "core/runtime-class": "the pod too-heavy should stay pending",
            "core/host-ports": "the pod everywhere should stay pending",
        },
        before=schedules_with({"filter": {"disabled": [{"name": "NodeResourcesFit"}, {"name": "NodePorts"}]}}),
        **SECOND,
    ),
    Mutation(
        "NoExecute taints evict nothing",
        {"core/taint-eviction": "witness to be evicted"},
        flags=("controller-manager:controllers=*,-taint-eviction-controller",),
        **SECOND,
    ),
]
