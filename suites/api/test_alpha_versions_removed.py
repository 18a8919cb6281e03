import pytest

from kubematrix.parts.own_components import own_apiserver
from kubematrix.testing import ApiVersion, dig

from ..tables import row
from .gates import try_gate


def removed(id, introduced, default, gate, group, kinds, remedy, **marker):
    must = (
        f"{group}/v1alpha1 MUST no longer have {' and '.join(kinds)}, even when asked for, while a later version does."
    )
    marker |= {"affects": ApiVersion(f"{group}/v1alpha1", kinds), "needs": "binaries", "apart": True, "seconds": 7}
    return row(id, must, default, introduced, gate, group, kinds, introduced=introduced, remedy=remedy, **marker)


ROWS = [
    removed(
        "api/storage-migration-v1alpha1-removed",
        "1.30",
        "1.35",
        "StorageVersionMigrator",
        "storagemigration.k8s.io",
        ("StorageVersionMigration",),
        "Delete these objects before the upgrade. In later versions spec.resource has no version.",
        kep=4192,
    ),
    removed(
        "api/mutating-policy-v1alpha1-removed",
        "1.32",
        "1.38",
        "MutatingAdmissionPolicy",
        "admissionregistration.k8s.io",
        ("MutatingAdmissionPolicy", "MutatingAdmissionPolicyBinding"),
        "Use admissionregistration.k8s.io/v1.",
        kep=3962,
    ),
]


@pytest.mark.parametrize(("introduced", "gate", "group", "kinds"), ROWS)
def test_alpha_version_removed(cluster, observed, introduced, gate, group, kinds):
    """On an API server of the test's own, with the gate on and every version of every API asked for."""
    has_gate = try_gate(cluster, f"{gate}=true") == "accepted"
    flags = {"runtime-config": "api/all=true"} | ({"feature-gates": f"{gate}=true"} if has_gate else {})
    with own_apiserver(cluster, flags) as server:
        versions = [one["groupVersion"] for one in dig(server.admin.get(f"/apis/{group}").body, "versions", [])]
        serving = [
            version
            for version in versions
            if set(kinds) & {one["kind"] for one in server.admin.get(f"/apis/{version}").require()["resources"]}
        ]
    if (old := f"{group}/v1alpha1") in serving:
        return observed.absent("v1alpha1 is served")
    assert serving or not cluster.version.at_least(introduced), "no version has them"
    control = {"apiVersion": f"{group}/v1", "kind": kinds[0]}
    observed.affected(*({"apiVersion": old, "kind": kind} for kind in kinds), control=control)
    return observed.present(f"they are in {', '.join(serving)}" if serving else "this release never had them")
