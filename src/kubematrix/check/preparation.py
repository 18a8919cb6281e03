"""Frees an object from the cluster that it came from, and from the one that it is meant for."""

import re
from typing import NamedTuple

from kubematrix.client.reply import Object, Reply, dig
from kubematrix.manifests import Manifest

_SET_BY_THE_SERVER = (
    *("uid", "resourceVersion", "selfLink", "generation", "managedFields"),
    *("creationTimestamp", "deletionTimestamp", "deletionGracePeriodSeconds"),
)
_NAME = r"[a-z0-9](?:[a-z0-9.-]{0,251}[a-z0-9])?"


class _Reference(NamedTuple):
    kind: str
    refusal: str
    fields: tuple[str, ...]
    assumption: str
    is_range: bool = False


_REFERENCES = (
    _Reference(
        "Pod",
        rf'serviceaccount "((?!default"){_NAME})" not found',
        ("serviceAccountName", "serviceAccount"),
        "the ServiceAccount {} is assumed to exist",
    ),
    _Reference(
        "Pod",
        rf"no PriorityClass with name ((?!system-){_NAME}) was found",
        ("priorityClassName", "priority", "preemptionPolicy"),
        "the PriorityClass {} is assumed to exist",
    ),
    _Reference(
        "Pod",
        rf'RuntimeClass(?:\.node\.k8s\.io)? "({_NAME})" not found',
        ("runtimeClassName", "overhead"),
        "the RuntimeClass {} is assumed to exist",
    ),
    _Reference(
        "Service",
        r"provided IP (?:\(\S+\) )?is (?:not in the valid range|already allocated)|does not match the current range",
        ("clusterIP", "clusterIPs"),
        "each Service's clusterIP is assumed to be free, and within your cluster's range",
        is_range=True,
    ),
    _Reference(
        "Service",
        r"not configured (?:on this cluster|for dual-stack)|only the following families are allowed",
        ("ipFamilies", "ipFamilyPolicy", "ipFamily", "clusterIP", "clusterIPs"),
        "your cluster is assumed to have the IP families that its Services ask for",
        is_range=True,
    ),
)


def as_new(manifest: Manifest, namespace: str | None) -> Object:
    """The object without what a server adds to a stored one, so that the output of `kubectl get` can be created."""
    body = manifest.body
    metadata = body.get("metadata")
    if not isinstance(metadata, dict):
        return body
    exported = metadata.get("uid") or metadata.get("resourceVersion")
    metadata = _without(metadata, _SET_BY_THE_SERVER)
    if namespace is None:
        metadata.pop("namespace", None)
    body = body | {"metadata": metadata}
    if exported:
        body.pop("status", None)
    if exported and isinstance(spec := body.get("spec"), dict):
        if (manifest.group, manifest.kind) == ("batch", "Job") and spec.get("selector"):  # it holds the old uid
            body["spec"] = spec | {"manualSelector": True}
        elif (manifest.group, manifest.kind) == ("", "Pod"):
            body["spec"] = _without(spec, ("ephemeralContainers",))
    return body


def without_reference(body: Object, refusal: Reply, own_server: bool) -> tuple[Object, str] | None:
    """If the refusal is only about the surroundings: the object without that reference, and what is thus assumed."""
    spec = dig(body, "spec", {})
    for reference in _REFERENCES:
        if (body["apiVersion"], body["kind"]) == ("v1", reference.kind) and (own_server or not reference.is_range):
            if (match := re.search(reference.refusal, refusal.message)) and spec.keys() & reference.fields:
                return body | {"spec": _without(spec, reference.fields)}, reference.assumption.format(*match.groups())
    return None


def _without(mapping: Object, keys: tuple[str, ...]) -> Object:
    return {key: value for key, value in mapping.items() if key not in keys}
