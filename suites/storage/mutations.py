"""Broken clusters on which this area's tests must fail, for scripts/broken-cluster."""

from kubematrix.testing.mutations import Mutation

MUTATIONS = [
    Mutation(
        "volumes are not attached",
        {"storage/csi-attach": "for a VolumeAttachment"},
        flags=("controller-manager:controllers=*,-attachdetach",),
        shared=True,
    ),
    Mutation(
        "claims are handed to no provisioner",
        {
            "storage/csi-provision-mount": "the event ExternalProvisioning",
            "storage/pvc-events": "the event Provisioning",
        },
        flags=("controller-manager:enable-dynamic-provisioning=false",),
        shared=True,
    ),
    Mutation(
        "the kubelet looks for FlexVolume drivers in another folder",
        {"storage/flexvolume": "Pod shell to end"},
        before={"kubelet": 'set -- "$@" --volume-plugin-dir /var/lib/kubelet/elsewhere'},
        shared=True,
    ),
]
