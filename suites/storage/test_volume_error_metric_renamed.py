import pytest

from kubematrix.parts.measured_components import measured_controllers

from .setups import spare

OLD, NEW = "volume_operation_total_errors", "volume_operation_errors_total"


@pytest.mark.behaviour(
    "storage/volume-error-metric-renamed",
    default="1.36",
    needs=["binaries", "flags", "cluster-changes"],
    setup=spare,
    breaking=True,
    remedy=f"In dashboards and alerts, replace {OLD} with {NEW}.",
    docs="https://kubernetes.io/docs/reference/instrumentation/metrics/",
    seconds=4,
)
def test_volume_error_metric_renamed(cluster, namespace, observed):
    """A volume's failed deletion MUST be counted as volume_operation_errors_total, and not under the old name.

    The volume's claim is gone, and its hostPath is outside /tmp, where the controller refuses to delete anything.
    """
    spec = {
        "hostPath": {"path": "/kubematrix/none"},
        "persistentVolumeReclaimPolicy": "Delete",
        "claimRef": {"namespace": namespace.name, "name": "gone", "uid": "gone"},
    }
    with measured_controllers(cluster, "persistentvolume-binder") as manager:

        def counting():
            return [name for name in (OLD, NEW) if manager.total(name, operation_name="delete")]

        assert not counting()
        cluster.create("storage/volume.yaml", name=namespace.name, spec=spec)
        cluster.until("the failed deletion to be counted", counting)
        names = counting()
    # With the controller gone, nobody else would remove its finalizer.
    cluster.patch("PersistentVolume", namespace.name, {"metadata": {"finalizers": None}})
    if names == [OLD]:
        return observed.absent("it is counted under the old name")
    assert names == [NEW]
    return observed.present()
