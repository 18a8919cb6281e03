import pytest

from .driven import NEEDS, driven


@pytest.mark.behaviour(
    "storage/csi-fs-group-delegated",
    gate="DelegateFSGroupToCSIDriver",
    alpha="1.22",
    default="1.23",
    stable="1.26",
    needs=NEEDS,
    follows="node",
    breaking=True,
    remedy="Check that a driver which claims VOLUME_MOUNT_GROUP applies fsGroup: the kubelet no longer does.",
    docs="https://kep.k8s.io/2317",
    seconds=12,
)
def test_csi_fs_group_delegated(cluster, namespace, observed):
    """A driver that claims VOLUME_MOUNT_GROUP MUST get the pod's fsGroup, and the kubelet MUST leave the files alone.

    The control is the same driver before it claims that.
    """
    with driven(cluster, namespace, {"fsType": "tmpfs"}) as volumes:

        def mount(pod):
            group, request = volumes.run(pod, "stat -c %g /data", securityContext={"fsGroup": 4321})
            return {"of the files": group, "given to the driver": request["group"]}

        control = mount("control")
        assert control == {"of the files": "4321", "given to the driver": ""}
        volumes.driver.claims_mount_group = True
        groups = mount("delegated")
    if groups == control:
        return observed.absent("the kubelet changes the group itself")
    assert groups == {"of the files": "0", "given to the driver": "4321"}
    return observed.present()
