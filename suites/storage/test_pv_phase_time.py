import pytest

from kubematrix.testing import dig

from .volumes import CLAIM, claim_of, driverless, new_volume, wait_past, wait_phase

FIELD = "status.lastPhaseTransitionTime"


@pytest.mark.behaviour(
    "storage/pv-phase-time",
    gate="PersistentVolumeLastPhaseTransitionTime",
    alpha="1.28",
    default="1.29",
    stable="1.31",
    needs=["controllers", "cluster-changes"],
    docs="https://kep.k8s.io/3762",
    seconds=4,
)
def test_pv_phase_time(cluster, namespace, observed):
    """A volume's lastPhaseTransitionTime MUST move on with each change of its phase, and with no other change."""
    name = namespace.name
    times = [dig(new_volume(cluster, name, **driverless(namespace)), FIELD)]
    changes = {
        "Bound": lambda: namespace.create(claim_of(namespace, "data", name)),
        "Released": lambda: namespace.delete(CLAIM, "data"),
    }
    for phase, change in changes.items():
        if times[-1]:
            wait_past(cluster, times[-1])
            touched = cluster.patch("PersistentVolume", name, {"status": {"message": phase}}, subresource="status")
            assert dig(touched, FIELD) == times[-1]
        change()
        times.append(dig(wait_phase(cluster, "PersistentVolume", name, phase), FIELD))
    if not any(times):
        return observed.absent("the phases change, and the field never appears")
    assert all(times) and times[0] < times[1] < times[2], times
    return observed.present()
