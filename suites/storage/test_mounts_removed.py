import re

import pytest

from kubematrix.testing import ObjectsWith, PodsWith

from ..tables import row
from .volumes import bind_new_volume, mount_failures, mounting, mounting_claim

NOWHERE = "127.0.0.1:1"
SECRET = {"secretRef": {"name": "missing"}}


def removed(id, default, sources, old_words, remedy):
    """`old_words` are those with which the plugins give up."""
    return row(
        id,
        f"The kubelet MUST find no plugin for a {' or '.join(sources)} volume, in a pod or in a PersistentVolume.",
        default,
        sources,
        old_words,
        needs=["controllers", "node", "cluster-changes"],
        follows="node",
        affects=[
            *(PodsWith(f"volumes[].{field}") for field in sources),
            *(ObjectsWith(f"spec.{field}", kind="PersistentVolume") for field in sources),
        ],
        harm="stops",
        remedy=f"{remedy} Such pods and volumes are still accepted, but never mount.",
        docs="https://kubernetes.io/docs/concepts/storage/volumes/",
        seconds=5,
    )


ROWS = [
    removed(
        "storage/scaleio-mounts-removed",
        "1.22",
        {"scaleIO": {"gateway": f"http://{NOWHERE}", "system": "none", "volumeName": "none", **SECRET}},
        "ScaleIO storage pool not provided",
        "Move the data to the vendor's CSI driver.",
    ),
    # Quobyte went too, but without its client on the node no release ever found that plugin.
    removed(
        "storage/flocker-storageos-mounts-removed",
        "1.25",
        {
            "flocker": {"datasetName": "none"},
            "storageos": {"volumeName": "none", **SECRET},
        },
        "/etc/flocker|failed to get secret",
        "Move the data to a CSI driver.",
    ),
    removed(
        "storage/glusterfs-mounts-removed",
        "1.26",
        {"glusterfs": {"endpoints": "missing", "path": "none"}},
        'endpoints "missing" not found',
        "Move the data, or mount it through NFS or a CSI driver.",
    ),
    removed(
        "storage/cephfs-removed",
        "1.31",
        {"cephfs": {"monitors": [NOWHERE], **SECRET}},
        "couldn't get secret",
        "Redeploy on Ceph's CSI driver.",
    ),
    removed(
        "storage/rbd-mounts-removed",
        "1.31",
        {"rbd": {"monitors": [NOWHERE], "image": "none", **SECRET}},
        "couldn't get secret",
        "Redeploy on Ceph's CSI driver.",
    ),
]


@pytest.mark.parametrize(("sources", "old_words"), ROWS)
def test_mount_removed(cluster, namespace, observed, sources, old_words):
    """A plugin gives up before it connects to anything, for lack of a setting, a Secret, endpoints or a file."""
    control = namespace.create(namespace.pod("control", "true", **mounting({"emptyDir": {}})))
    namespace.output_of("control")
    # The scheduler of 1.25 crashes on an inline rbd volume while any Node lacks a CSINode, as other tests' Nodes do:
    # https://github.com/kubernetes/kubernetes/issues/115178
    placed = {"nodeName": namespace.get("Pod", "control")["spec"]["nodeName"]}
    subjects, pods = [], []
    for field, source in sources.items():
        claim = field.lower()
        secret = {key: value | {"namespace": namespace.name} for key, value in SECRET.items() if key in source}
        # The kubelet tries one mount of a disk at a time, so a second pod of the same disk may never get its turn.
        other_disk = {key: "other" for key, value in source.items() if value == "none"}
        volume = bind_new_volume(cluster, namespace, claim, **{field: source | secret | other_disk})
        subjects.append(cluster.get("PersistentVolume", volume))
        inline = namespace.pod(f"inline-{claim}", "true", **mounting({field: source}, **placed))
        subjects.append(namespace.create(inline))
        namespace.create(namespace.pod(f"claiming-{claim}", "true", **mounting_claim(claim)))
        pods += [f"inline-{claim}", f"claiming-{claim}"]
    said = [mount_failures(namespace, pod) for pod in pods]
    observed.note("what the kubelet says", said)
    if all("no volume plugin matched" in one for one in said):
        observed.affected(*subjects, control=control)
        return observed.present()
    assert all(re.search(old_words, one, re.IGNORECASE) and "no volume plugin" not in one for one in said), said
    return observed.absent("a plugin sets about mounting it")
