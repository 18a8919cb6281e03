import pytest

from kubematrix.testing import Field, ObjectsWith

from ..samples import thing
from .roles import allow, as_user, rule

GROUP = "resource.k8s.io"
CLAIM = f"{GROUP}/v1/ResourceClaim"
DEVICE = {"driver": "sample.kubematrix.test", "pool": "a", "device": "a"}
ALLOCATED = {"allocation": {"devices": {"results": [DEVICE | {"request": "a"}]}}}
REPORTED = {"devices": [DEVICE | {"data": {"state": "ready"}}]}


@pytest.mark.behaviour(
    "auth/dra-status-authorization",
    gate="DRAResourceClaimGranularStatusAuthorization",
    also_gates=["DynamicResourceAllocation", "DRAResourceClaimDeviceStatus"],
    default="1.36",
    needs="cluster-changes",
    breaking=True,
    affects=ObjectsWith(
        "rules[]",
        r'(?=.*"resourceclaims/status")(?=.*"verbs":\[[^\]]*"(update|patch|\*)").*',
        kind="Role|ClusterRole",
        unless=Field("rules[].resources[]", "resourceclaims/(binding|driver)"),
    ),
    harm="may-stop",
    remedy="Before the upgrade, grant schedulers update and patch on resourceclaims/binding, and DRA drivers "
    "associated-node:update or arbitrary-node:update, and their patch forms, on resourceclaims/driver.",
    docs="https://kep.k8s.io/4817",
)
def test_dra_status_authorization(cluster, namespace, observed):
    """Allocating a ResourceClaim MUST take resourceclaims/binding, and reporting on its devices resourceclaims/driver.

    Before, resourceclaims/status was enough for both.
    """
    if not cluster.serves(CLAIM):
        return observed.absent(f"{GROUP}/v1 is not served")
    requests = [{"name": "a", "exactly": {"deviceClassName": namespace.name}}]
    for name in ("free", "taken"):
        namespace.create(thing("ResourceClaim", f"{GROUP}/v1", spec={"devices": {"requests": requests}})(None, name))
    namespace.patch(CLAIM, "taken", {"status": ALLOCATED}, subresource="status")

    def attempt(name, *more):
        """The user's role, and the replies to an allocation and to a driver's report."""
        user = f"{namespace.name}-{name}"
        role = allow(cluster, user, rule(GROUP, "resourceclaims/status", "patch"), *more)
        options = {
            "params": {"dryRun": "All"},
            "content_type": "application/merge-patch+json",
            "headers": as_user(user),
        }
        return role, *(
            namespace.api.request("PATCH", namespace.path(CLAIM, claim, "status"), {"status": status}, **options)
            for claim, status in (("free", ALLOCATED), ("taken", REPORTED))
        )

    subject, allocation, report = attempt("plain")
    if allocation.ok and report.ok:
        return observed.absent("resourceclaims/status is enough for both")
    assert allocation.refused("status", "resourceclaims/binding"), allocation
    assert report.refused("status", "resourceclaims/driver"), report

    scheduler, allocation, report = attempt("scheduler", rule(GROUP, "resourceclaims/binding", "patch"))
    assert "allocation" in allocation.require()["status"] and report.refused("status", "resourceclaims/driver"), report
    own_devices = rule(GROUP, "resourceclaims/driver", "arbitrary-node:patch", resourceNames=[DEVICE["driver"]])
    driver, allocation, report = attempt("driver", own_devices)
    assert "devices" in report.require()["status"] and allocation.refused("status", "resourceclaims/binding"), (
        allocation
    )
    observed.affected(subject, control=scheduler)
    observed.affected(control=driver)
    return observed.present()
