import pytest

from kubematrix.testing import dig

from ..samples import send, workload
from .kubelet import first_node

ANNOTATION = {"container.apparmor.security.beta.kubernetes.io/main": "runtime/default"}
DOCS = ["https://kubernetes.io/docs/tutorials/security/apparmor/", "https://kep.k8s.io/24"]
SCRIPT = "cat /proc/self/attr/current"


def wait_judged(namespace, pod):
    def judged(found):
        return dig(found, "status.reason") or dig(found, "status.phase") in ("Succeeded", "Failed")

    return namespace.wait("Pod", pod, judged, "to be run or refused")["status"]


@pytest.mark.behaviour(
    "node/apparmor-field",
    gate="AppArmorFields",
    default="1.30",
    stable="1.31",
    wants_node=True,
    docs=DOCS,
    seconds=4,
    unverified="A confined container has not been seen, for lack of a host with AppArmor. Only the refusal has.",
)
def test_apparmor_field(namespace, observed):
    """A pod with an appArmorProfile MUST run confined, or not at all on a node without AppArmor.

    The old annotation, in a workload's template, draws a warning.
    """
    pod = namespace.pod("confined", SCRIPT, securityContext={"appArmorProfile": {"type": "RuntimeDefault"}})
    if namespace.try_create(pod, dry_run=True).dropped("spec.securityContext.appArmorProfile"):
        return observed.absent("the field was silently dropped")
    old, plain = send(namespace, workload(), "old")
    old["spec"]["template"]["metadata"]["annotations"] = ANNOTATION
    warned = [
        any("apparmor" in warning and "deprecated" in warning for warning in reply.warnings)
        for reply in (namespace.try_create(old, dry_run=True), plain)
    ]
    assert warned == [True, False]
    observed.present_so_far("node")

    namespace.create(pod)
    if wait_judged(namespace, "confined").get("reason") != "AppArmor":
        assert "(enforce)" in namespace.output_of("confined")
    return observed.present()


@pytest.mark.behaviour(
    "node/apparmor-pod-rejected",
    default="1.31",
    needs=["node", "machines"],
    follows="node",
    breaking=True,
    remedy="Keep pods that ask for an AppArmor profile to nodes that have it. Elsewhere they keep failing.",
    docs=DOCS,
    seconds=4,
)
def test_apparmor_pod_rejected(cluster, namespace, observed):
    """On a node without AppArmor, a pod that asks for a profile MUST end as Failed, and not wait."""
    node = first_node(cluster)
    if cluster.machine(node).path("/sys/kernel/security/apparmor").exists():
        pytest.skip("needs a node without AppArmor: this one has it. Use --k8s-backend native.")
    pod = namespace.pod("confined", SCRIPT, nodeName=node)
    pod["metadata"]["annotations"] = ANNOTATION
    namespace.create(pod)
    namespace.create(namespace.pod("control", "true", nodeName=node))
    namespace.output_of("control")
    status = wait_judged(namespace, "confined")
    assert status.get("reason") == "AppArmor"
    if status["phase"] == "Pending":
        return observed.absent("the pod stays pending, with its container blocked")
    assert status["phase"] == "Failed"
    return observed.present()
