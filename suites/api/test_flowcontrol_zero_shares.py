import pytest

from kubematrix.testing import ObjectsWith

from .flow_control import V1
from .metrics import Metrics

KIND, SHARES = "PriorityLevelConfiguration", "spec.limited.nominalConcurrencyShares"
SEATS = "apiserver_flowcontrol_nominal_limit_seats"


@pytest.mark.behaviour(
    "api/flowcontrol-zero-shares",
    gate="ZeroLimitedNominalConcurrencyShares",
    alpha="1.29",
    default="1.30",
    stable="1.30",
    needs="cluster-changes",
    docs="https://kep.k8s.io/1040",
    breaking=True,
    affects=ObjectsWith(SHARES, "0", kind=KIND),
    harm="differs",
    remedy="In the beta versions 0 meant 30. To keep that in v1, leave the field out or write 30.",
    seconds=2,
)
def test_flowcontrol_zero_shares(cluster, namespace, observed):
    """A v1 priority level with 0 shares MUST get no seats of its own, while one that names none gets 30 shares."""
    if not cluster.serves(f"{V1}/{KIND}"):
        assert cluster.api.get(f"/apis/{V1}").status == 404
        return observed.absent("v1 is not served")

    def level(name, **shares):
        spec = {"type": "Limited", "limited": {"limitResponse": {"type": "Reject"}, **shares}}
        return {"apiVersion": V1, "kind": KIND, "metadata": {"name": f"{namespace.name}-{name}"}, "spec": spec}

    unset = cluster.try_create(level("unset"), dry_run=True).require()
    assert unset["spec"]["limited"]["nominalConcurrencyShares"] == 30
    zero = cluster.try_create(level("zero", nominalConcurrencyShares=0))
    if zero.refused(SHARES, "must be positive"):
        return observed.absent("0 is refused")
    assert zero.require()["spec"]["limited"]["nominalConcurrencyShares"] == 0
    cluster.create(level("one", nominalConcurrencyShares=1))

    def seats():
        metrics, labels = Metrics(cluster), [f'"{namespace.name}-{name}"' for name in ("zero", "one")]
        return [metrics.total(SEATS, label) for label in labels if metrics.has(SEATS, label)]

    none, some = cluster.until("both levels to have their limits", seats, lambda found: len(found) == 2)
    assert none == 0 < some
    observed.affected(zero.body, control=unset)
    return observed.present()
