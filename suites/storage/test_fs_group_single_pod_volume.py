import pytest

from .driven import NEEDS, driven
from .volumes import SINGLE_POD, lacks_single_pod_mode


@pytest.mark.behaviour(
    "storage/fs-group-single-pod-volume",
    default="1.32",
    needs=NEEDS,
    follows="node",
    breaking=True,
    remedy="Give pods with an fsGroup and a large ReadWriteOncePod volume fsGroupChangePolicy: OnRootMismatch.",
    docs="https://kubernetes-csi.github.io/docs/support-fsgroup.html",
    seconds=12,
)
def test_fs_group_single_pod_volume(cluster, namespace, observed):
    """Under a driver's default fsGroupPolicy, a ReadWriteOncePod volume MUST be given to the pod's fsGroup.

    The control is ReadWriteOnce.
    """
    if lacks_single_pod_mode(namespace):
        return observed.absent("there is no such access mode")
    with driven(cluster, namespace, {"fsType": "tmpfs"}) as volumes:
        control, group = (
            volumes.run(name, "stat -c %g /data", claim, securityContext={"fsGroup": 4321})[0]
            for name, claim in (("control", {}), ("single", SINGLE_POD))
        )
    assert control == "4321"
    if group == "0":
        return observed.absent("the volume keeps its group")
    assert group == "4321"
    return observed.present()
