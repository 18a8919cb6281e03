"""Frees the output of `kubectl get` from the cluster that it came from, so that it can run on another."""

from collections.abc import Iterator
from copy import deepcopy

from kubematrix.client.discovery import is_built_in
from kubematrix.client.reply import Object, dig
from kubematrix.manifests import Manifest
from kubematrix.manifests.prepare import without, without_server_fields
from kubematrix.model.shapes import mapping, mappings

_OF_THE_OLD_CLUSTER = ("Node", "Event", "CSINode", "VolumeAttachment", "IPAddress", "ServiceCIDR")
_CONTROLLERS_MAKE = ("Pod", "ReplicaSet", "Job", "ControllerRevision", "EndpointSlice")
_IN_EVERY_CLUSTER = (("Service", "kubernetes"), ("Endpoints", "kubernetes"), ("EndpointSlice", "kubernetes"))
_ALLOCATED = ("clusterIP", "clusterIPs", "ipFamilies", "ipFamilyPolicy")


def for_a_new_cluster(manifests: list[Manifest]) -> Iterator[tuple[Manifest, Object]]:
    """Each with a body of its own. What a new cluster makes for itself is left out."""
    remaking = {str(one.metadata.get("uid")) for one in manifests if one.is_stored and is_built_in(one.group)}
    volumes = [one.name for one in manifests if one.kind == "PersistentVolume"]
    for manifest in manifests:
        body = deepcopy(without_server_fields(manifest))
        if not (manifest.is_stored and is_built_in(manifest.group)):
            yield manifest, body
        elif not _is_made_anew(manifest, remaking):
            yield manifest, _unbound(body, volumes)


def _is_made_anew(manifest: Manifest, remaking: set[str]) -> bool:
    owners = [one for one in mappings(manifest.metadata.get("ownerReferences")) if one.get("controller")]
    has_a_maker = any(str(owner.get("uid")) in remaking or owner.get("kind") == "Node" for owner in owners)
    return (
        (manifest.kind in _CONTROLLERS_MAKE and has_a_maker)
        or manifest.kind in _OF_THE_OLD_CLUSTER
        or (manifest.kind, manifest.name) == ("ConfigMap", "kube-root-ca.crt")
        or (manifest.namespace == "default" and (manifest.kind, manifest.name) in _IN_EVERY_CLUSTER)
    )


def _unbound(body: Object, volumes: list[str]) -> Object:
    """Without the addresses, node and volume that it was given."""
    kind, spec = body["kind"], mapping(body.get("spec"))
    if kind == "Service":
        headless = {"clusterIP": "None"} if spec.get("clusterIP") == "None" else {}
        body["spec"] = without(spec, _ALLOCATED) | headless
    elif kind == "Pod":
        spec.pop("nodeName", None)
    elif kind == "PersistentVolume" and (claim := mapping(spec.get("claimRef"))):
        spec["claimRef"] = without(claim, ("uid", "resourceVersion"))
    elif kind == "PersistentVolumeClaim":
        if spec.get("volumeName") not in volumes:
            spec.pop("volumeName", None)
        annotations = mapping(dig(body, "metadata.annotations"))
        for name in [name for name in annotations if name.startswith(("pv.kubernetes.io/", "volume.kubernetes.io/"))]:
            del annotations[name]
    return body
