"""Broken clusters on which this area's tests must fail, for scripts/dev/broken-cluster."""

from kubematrix.testing.mutations import Mutation, meanwhile, rewrites, sets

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
    Mutation(
        "a volume counts as attached with no answer from its attacher",
        {"storage/csi-attach": "that no attacher has answered for"},
        before=meanwhile(
            """kubectl get volumeattachments --watch --output=name | while read -r attachment; do
                kubectl patch "$attachment" --subresource=status --type=merge --patch='{"status": {"attached": true}}'
            done"""
        ),
    ),
    Mutation(
        "an image volume shows the container's own image",
        {"storage/image-volume": "the volume is not the image"},
        before=rewrites(
            "pods",
            "object.spec.?volumes[?0].?image.hasValue()",
            sets("/spec/volumes/0/image/reference", "object.spec.containers[0].image"),
        ),
        options=("--k8s-feature-gates=ImageVolume=true",),
    ),
]
