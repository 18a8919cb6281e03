"""Broken clusters on which this folder's tests must fail, for scripts/dev/broken-cluster."""

from kubematrix.testing.mutations import Mutation, rewrites, sets

from ..pods.breaking import SHARED, alters, drops, named, on_update

MUTATIONS = [
    alters(
        "an emptyDir's medium is ignored",
        {"core/empty-dir": "should give '2 file systems'"},
        named("scratch"),
        drops("/spec/volumes/1/emptyDir/medium"),
    ),
    alters(
        "a ConfigMap volume's mode is ignored",
        {"core/configmap-volume": "should give '604', but gave '644'"},
        named("configmap-reader"),
        drops("/spec/volumes/1/configMap/defaultMode"),
    ),
    alters(
        "fsGroup is ignored",
        {"core/secret-volume": "Permission denied", "core/projected-volume": "Permission denied"},
        "object.spec.?securityContext.?fsGroup.hasValue()",
        drops("/spec/securityContext/fsGroup"),
    ),
    alters(
        "a file of the downward API holds another container's limit",
        {"core/downward-volume": "cat /limits/node_cpu` should give"},
        named("downward-reader"),
        sets("/spec/volumes/2/downwardAPI/items/0/resourceFieldRef/containerName", '"sized"'),
    ),
    Mutation(
        "the kubelet refreshes a pod's volumes only once a day",
        {"core/volume-updates": "after their sources changed( again)?, the volumes should hold"},
        before={"kubelet": 'set -- "$@" --sync-frequency=24h'},
        shared=SHARED,
    ),
    Mutation(
        "a Secret can't be marked immutable later",
        {"core/immutable-config": "an immutable Secret should refuse a changed key"},
        before=on_update(rewrites("secrets", "has(object.immutable)", drops("/immutable"))),
        shared=SHARED,
    ),
    alters(
        "a subPath shows the whole volume",
        {"core/sub-path": "Is a directory"},
        named("one-file"),
        drops("/spec/containers/0/volumeMounts/0/subPath"),
    ),
    alters(
        "a subPathExpr that climbs is ignored, and its container started",
        {"core/sub-path-expr": "a bad folder should keep a container from starting"},
        named("expanding"),
        drops("/spec/containers/2/volumeMounts/0/subPathExpr"),
    ),
    Mutation(
        "no controller binds claims",
        {"core/claim-binding": "to be Available"},
        flags=("controller-manager:controllers=*,-persistentvolume-binder",),
        shared=SHARED,
    ),
]
