import pytest

from kubematrix.testing import dig

from . import dra


@pytest.mark.behaviour(
    "node/dra-binding-conditions",
    gate="DRADeviceBindingConditions",
    alpha="1.34",
    default="1.36",
    docs=[dra.DOCS, "https://kep.k8s.io/5007"],
    seconds=9,
    **dra.MARKER,
)
def test_dra_binding_conditions(cluster, namespace, observed):
    """A pod whose device has bindingConditions MUST stay unbound until they are true in its claim's status."""
    if not dra.takes_claims(cluster, namespace):
        return observed.absent(dra.NO_CLAIMS)
    with dra.device_pool(cluster, namespace) as pool:
        stored = pool.offer({"gpu-0": {"bindingConditions": ["Attached"], "bindingFailureConditions": ["Lost"]}})
        pool.ask("user")
        if "bindingConditions" not in stored:
            pool.given("user")
            return observed.absent("the fields are dropped, and the pod is bound at once")
        namespace.wait("ResourceClaim", "user", lambda claim: dig(claim, "status.allocation"), "to be allocated")
        pool.report("user", "gpu-0", conditions=[dra.true_condition("Unrelated")]).require()
        pool.nodes.wait_for_scheduler(pool.node)
        assert not dig(namespace.get("Pod", "user"), "spec.nodeName"), (
            "the pod was bound before its device was attached"
        )
        pool.report("user", "gpu-0", conditions=[dra.true_condition("Attached")]).require()
        assert pool.given("user")["bindingConditions"] == ["Attached"]
    return observed.present()
