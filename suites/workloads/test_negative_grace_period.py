import pytest

from ..samples import pod, send


@pytest.mark.behaviour("workloads/negative-grace-period", default="1.27")
def test_negative_grace_period(namespace, observed):
    """A pod's negative grace period MUST be stored as 1 s."""
    control, stored = (
        send(namespace, pod(terminationGracePeriodSeconds=one), "a")[1].require()["spec"] for one in (7, -5)
    )
    assert control["terminationGracePeriodSeconds"] == 7
    if stored["terminationGracePeriodSeconds"] == -5:
        return observed.absent("it is kept")
    assert stored["terminationGracePeriodSeconds"] == 1
    return observed.present()
