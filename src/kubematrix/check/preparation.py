"""Frees an object from the cluster that it came from, and from the one that it is meant for."""

import re
from typing import NamedTuple

from kubematrix.client.reply import Object, Reply, dig
from kubematrix.manifests import Manifest
from kubematrix.manifests.prepare import without, without_server_fields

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
    """`namespace` is None for a kind that has none."""
    body = without_server_fields(manifest)
    if namespace is None and isinstance(body.get("metadata"), dict):
        body["metadata"].pop("namespace", None)
    return body


def without_reference(body: Object, refusal: Reply, own_server: bool) -> tuple[Object, str] | None:
    """If the refusal is only about the surroundings: the object without that reference, and what is thus assumed."""
    spec = dig(body, "spec", {})
    for reference in _REFERENCES:
        if (body["apiVersion"], body["kind"]) == ("v1", reference.kind) and (own_server or not reference.is_range):
            if (match := re.search(reference.refusal, refusal.message)) and spec.keys() & reference.fields:
                return body | {"spec": without(spec, reference.fields)}, reference.assumption.format(*match.groups())
    return None
