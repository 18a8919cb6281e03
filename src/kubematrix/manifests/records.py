"""What a stored object tells of how its owner wrote it: kubectl's annotation, its managers, and Helm's releases."""

import base64
import json
import re
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

from kubematrix.manifests import yaml_text
from kubematrix.manifests.documents import MIB, Document
from kubematrix.manifests.objects import Manifest, Reading, Remark, objects_in
from kubematrix.model.shapes import mapping

LAST_APPLIED = "kubectl.kubernetes.io/last-applied-configuration"
HELM_TYPE = "helm.sh/release.v1"
CONTROL_PLANE_MANAGERS = frozenset(
    {"kube-apiserver", "kube-controller-manager", "kube-scheduler", "kubelet", "before-first-apply"}
    | {"clusterrole-aggregation-controller", "api-priority-and-fairness-config-consumer-v1"}
    | {"api-priority-and-fairness-config-producer-v1"}
)
_LARGEST_RELEASE = 64 * MIB
_CLUSTER_WIDE = re.compile(
    r"([^.]*|\S+\.k8s\.io/\w+) (Cluster\w+|\w+Class|\w+Configuration|\w+AdmissionPolicy\w*|CustomResourceDefinition"
    r"|APIService|Namespace|PersistentVolume|PodSecurityPolicy|CSIDriver|FlowSchema)"
)


def last_applied(manifest: Manifest) -> Manifest | None:
    """The object that `kubectl apply` last sent."""
    try:
        body = json.loads(mapping(manifest.metadata.get("annotations"))[LAST_APPLIED])
    except (KeyError, TypeError, ValueError, RecursionError):
        return None
    if not (isinstance(body, dict) and isinstance(body.get("apiVersion"), str) and body.get("kind") == manifest.kind):
        return None
    line = manifest.line_of(("metadata", "annotations", LAST_APPLIED))
    return Manifest(manifest.file, line, _within(body, manifest.namespace), source="last-applied")


def managers(manifest: Manifest) -> Iterator[tuple[int, str, str]]:
    """The index, name and API version of each entry of managedFields."""
    entries = manifest.metadata.get("managedFields")
    for index, entry in enumerate(entries if isinstance(entries, list) else ()):
        yield index, str(mapping(entry).get("manager", "")), str(mapping(entry).get("apiVersion", ""))


def is_helm_record(manifest: Manifest) -> bool:
    is_labelled = _labels(manifest).get("owner") == "helm" and "release" in mapping(manifest.body.get("data"))
    return manifest.kind in ("Secret", "ConfigMap") and (is_labelled or manifest.body.get("type") == HELM_TYPE)


def helm_objects(manifests: Iterable[Manifest]) -> Reading:
    """The objects of the revision from which each release's next upgrade starts: the deployed one, or the last."""
    current = {
        (record.namespace, _release_name(record)): record
        for record in sorted(filter(is_helm_record, manifests), key=_precedence)
    }
    reading = Reading()
    for record in current.values():
        if _labels(record).get("status") != "uninstalled":
            _read_release(record, reading)
    return reading


def _read_release(record: Manifest, reading: Reading) -> None:
    origin = f"the Helm release {record.namespace or 'default'}/{_release_name(record)}"
    try:
        parsed = list(yaml_text.parse(_stored_manifest(record)))
    except (KeyError, TypeError, ValueError, RecursionError, zlib.error):
        why = f"{origin} can't be decoded. Export its {record.kind} again, with its data."
        return reading.problems.append(Remark(record.file, record.line, why))
    for document in parsed:
        for found in objects_in(document, record.file) if isinstance(document, Document) else [document]:
            if isinstance(found, Manifest):
                body = _within(found.body, record.namespace)
                whole = replace(found, line=record.line, body=body, lines=None, repeated_keys=())
                reading.manifests.append(replace(whole, source="helm-release", origin=origin))
            else:  # its cause may quote a Secret
                why = f"{origin} holds a document that can't be read, at line {found.line} of `helm get manifest`."
                reading.problems.append(Remark(record.file, record.line, why))
    return None


def _stored_manifest(record: Manifest) -> str:
    content = base64.b64decode(record.body["data"]["release"])
    if record.kind == "Secret":
        content = base64.b64decode(content)
    if content.startswith(b"\x1f\x8b"):
        content = zlib.decompressobj(wbits=31).decompress(content, _LARGEST_RELEASE)
    return str(dict(json.loads(content)).get("manifest", ""))


def _release_name(record: Manifest) -> str:
    return str(_labels(record).get("name") or record.name)


def _precedence(record: Manifest) -> tuple[bool, str]:
    labels = _labels(record)
    return labels.get("status") == "deployed", str(labels.get("version", "")).zfill(10)


def _within(body: dict[str, Any], namespace: str | None) -> dict[str, Any]:
    metadata = mapping(body.get("metadata"))
    if metadata.get("namespace") or not namespace or _CLUSTER_WIDE.fullmatch(f"{body['apiVersion']} {body['kind']}"):
        return body
    return body | {"metadata": metadata | {"namespace": namespace}}


def _labels(manifest: Manifest) -> dict[str, Any]:
    return mapping(manifest.metadata.get("labels"))
