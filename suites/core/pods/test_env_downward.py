import pytest

from kubematrix.testing import dig

from .amounts import RESOURCES, SIZED, UNSIZED, allocatable
from .checks import assert_variables, variables
from .containers import IDLE, container, require_no_default_resources

FIELDS = {
    "name": "metadata.name",
    "namespace": "metadata.namespace",
    "uid": "metadata.uid",
    "node": "spec.nodeName",
    "address": "status.podIP",
    "host_address": "status.hostIP",
}


def from_resources(references):
    return [{"name": name, "valueFrom": {"resourceFieldRef": reference}} for name, reference in references.items()]


@pytest.mark.behaviour(
    "core/env-downward",
    needs="node",
    uses="kubelet-api",
    docs="https://kubernetes.io/docs/concepts/workloads/pods/downward-api/",
    seconds=4,
)
def test_env_downward(cluster, namespace, observed):
    """The downward API's variables MUST equal the pod's names, UID, addresses, requests and limits.

    A container without limits gets its node's allocatable amounts. `networking/pod-host-ips` shows status.hostIPs.
    """
    env = [{"name": name, "valueFrom": {"fieldRef": {"fieldPath": path}}} for name, path in FIELDS.items()]
    env += from_resources({name: reference for name, (reference, _) in SIZED.items()})
    script = f"env; echo done=yes; {IDLE}"  # it runs on, as a pod that has ended may lose its address
    containers = [
        container(namespace, "sized", script, env=env, resources=RESOURCES),
        container(namespace, "unsized", script, env=from_resources(UNSIZED)),
    ]
    require_no_default_resources(namespace.create(namespace.pod("informed", containers=containers)))
    pod = namespace.wait_ready("informed")

    def printed(name):
        return namespace.until(
            f"the variables of {name}", lambda: variables(namespace, "informed", name), lambda seen: "done" in seen
        )

    expected = {name: dig(pod, path, "missing from the pod") for name, path in FIELDS.items()}
    assert_variables(printed("sized"), expected | {name: value for name, (_, value) in SIZED.items()})
    assert_variables(printed("unsized"), allocatable(cluster, pod))
    return observed.present()
