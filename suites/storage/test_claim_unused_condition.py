import pytest

from kubematrix.testing import condition, dig

from ..samples import NO_NODE
from .volumes import CLAIM, GATE_ONLY, bind_new_volume, claim_of, driverless, mounting_claim, wait_past


@pytest.mark.behaviour(
    "storage/claim-unused-condition",
    gate="PersistentVolumeClaimUnusedSinceTime",
    alpha="1.36",
    default="1.37",
    needs=["controllers", "cluster-changes"],
    breaking=True,
    remedy="Select a claim's status.conditions by type: an entry there no longer means a resize.",
    unverified=GATE_ONLY,
    docs="https://kep.k8s.io/5541",
    seconds=4,
)
def test_claim_unused_condition(cluster, namespace, observed):
    """A claim's condition Unused MUST be true while no pod uses it, false while one does, and tell since when."""

    def unused(status):
        claim = namespace.wait(
            CLAIM, "data", lambda found: condition(found, "Unused").get("status") == status, f"to have Unused={status}"
        )
        return condition(claim, "Unused")

    bind_new_volume(cluster, namespace, "data", **driverless(namespace))
    for name in ("later", "last"):  # the controller that would write the condition also lets deleted claims go
        namespace.create(claim_of(namespace, name, f"{namespace.name}-none"))
        namespace.delete(CLAIM, name)
        namespace.wait_gone(CLAIM, name, judged=False)
    if not dig(namespace.get(CLAIM, "data"), "status.conditions"):
        return observed.absent("an unused claim has no conditions")

    before = unused("True")
    assert before["reason"] == "NoPodsUsingPVC"
    namespace.create(namespace.pod("user", **mounting_claim("data", nodeSelector=NO_NODE)))
    during = unused("False")
    wait_past(cluster, during["lastTransitionTime"])
    namespace.delete("Pod", "user")
    assert before["lastTransitionTime"] <= during["lastTransitionTime"] < unused("True")["lastTransitionTime"]
    return observed.present()
