import re

import pytest

from kubematrix.testing import ObjectsWith, PodsWith

from ..samples import pod, send, service, thing, workload
from ..tables import row

AS_ERRORS = "Only pipelines that treat warnings as errors break now."


def warns(id, default, what, saying, subject, control, **marker):
    marker["harm"] = "warned" if "affects" in marker else None
    return row(id, f"{what} MUST be accepted with a warning.", default, saying, subject, control, **marker)


def volume(metadata=None, **spec):
    own = {"capacity": {"storage": "1Gi"}, "accessModes": ["ReadWriteOnce"], "hostPath": {"path": "/tmp/none"}}
    return thing("PersistentVolume", None, metadata, spec=own | spec)


def indexed(completions, parallelism):
    return workload("Job", {"completionMode": "Indexed", "completions": completions, "parallelism": parallelism})


def projected(second):
    config_map = {"name": "a", "items": [{"key": "a", "path": "one"}]}
    sources = [{"configMap": config_map}, {"serviceAccountToken": {"path": second}}]
    return pod(volumes=[{"name": "both", "projected": {"sources": sources}}])


ROWS = [
    warns(
        "api/pod-spec-warnings",
        "1.22",
        "A template that selects a deprecated node label",
        "deprecated since v1.14",
        workload(nodeSelector={"beta.kubernetes.io/os": "linux"}),
        workload(nodeSelector={"kubernetes.io/os": "linux"}),
        affects=PodsWith('nodeSelector."beta.kubernetes.io/os"'),
        remedy=f"Fix what each warning names. {AS_ERRORS}",
        kep=1693,
    ),
    warns(
        "workloads/job-huge-indexed-warning",
        "1.28",
        "An Indexed Job too large for its indexes to be tracked",
        "completedIndexes",
        indexed(100_001, 10_001),
        indexed(100_000, 10_000),
    ),
    warns(
        "storage/ceph-volumes-deprecated",
        "1.28",
        "A pod with a cephfs volume",
        r"deprecated in v1\.28",
        pod(volumes=[{"name": "data", "cephfs": {"monitors": ["127.0.0.1:1"]}}]),
        pod(volumes=[{"name": "data", "emptyDir": {}}]),
        affects=PodsWith("volumes[].cephfs"),
        remedy="Move to Ceph's CSI drivers: cephfs and rbd volumes stop working in 1.31.",
    ),
    warns(
        "storage/recycle-warning",
        "1.30",
        "A volume with the reclaim policy Recycle",
        "Recycle reclaim policy is deprecated",
        volume(persistentVolumeReclaimPolicy="Recycle"),
        volume(persistentVolumeReclaimPolicy="Retain"),
    ),
    warns(
        "storage/mount-options-warning",
        "1.31",
        "A volume with the beta annotation for mount options",
        r"deprecated since v1\.31",
        volume(
            {"annotations": {"volume.beta.kubernetes.io/mount-options": "ro"}},
            hostPath=None,
            nfs={"server": "none", "path": "/"},
        ),
        volume(mountOptions=["ro"], hostPath=None, nfs={"server": "none", "path": "/"}),
    ),
    warns(
        "auth/mountable-secrets-warning",
        "1.32",
        "A ServiceAccount that enforces mountable secrets",
        r"deprecated in v1\.32",
        thing("ServiceAccount", None, {"annotations": {"kubernetes.io/enforce-mountable-secrets": "true"}}),
        thing("ServiceAccount"),
    ),
    warns(
        "config/overlapping-paths-warning",
        "1.32",
        "A pod whose projected volume has two items at one path",
        "overlapping paths",
        projected("one"),
        projected("two"),
    ),
    warns(
        "workloads/statefulset-negative-history",
        "1.33",
        "A StatefulSet with a negative revisionHistoryLimit",
        "a negative value retains all",
        workload("StatefulSet", {"serviceName": "web", "revisionHistoryLimit": -1}),
        workload("StatefulSet", {"serviceName": "web", "revisionHistoryLimit": 3}),
    ),
    warns(
        "networking/external-ips-deprecated",
        "1.36",
        "A Service with externalIPs",
        r"externalIPs is deprecated",
        service(externalIPs=["192.0.2.7"]),
        service(),
        affects=ObjectsWith("spec.externalIPs[]", kind="Service"),
        remedy=f"Move to a LoadBalancer or a Gateway. {AS_ERRORS}",
        needs="cluster-changes",
        kep=5707,
    ),
    warns(
        "networking/prefer-close-deprecated",
        "1.35",
        "A Service with trafficDistribution: PreferClose",
        r'"PreferClose" is deprecated',
        service(trafficDistribution="PreferClose"),
        service(),
        affects=ObjectsWith("spec.trafficDistribution", "PreferClose", kind="Service"),
        remedy=f"Write PreferSameZone. {AS_ERRORS}",
        kep=3015,
    ),
]


@pytest.mark.parametrize(("saying", "warned", "plain"), ROWS)
def test_warning(namespace, observed, saying, warned, plain):
    """The control differs in the one thing, and draws no such warning on either side."""
    (control, quiet), (subject, reply) = send(namespace, plain, "control"), send(namespace, warned, "subject")
    assert (quiet.status, reply.status) == (201, 201), (quiet, reply)
    assert not re.search(saying, " ".join(quiet.warnings)), quiet.warnings
    if not re.search(saying, " ".join(reply.warnings)):
        return observed.absent("it is accepted with no such warning")
    observed.affected(subject, control=control)
    return observed.present()
