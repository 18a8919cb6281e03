"""Makes users' manifests fit for a cluster other than the one that they may have come from."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from kubematrix.manifests.objects import Manifest, Reading
from kubematrix.manifests.sources import read
from kubematrix.model.errors import InputError

CALL_A_POD = ("MutatingWebhookConfiguration", "ValidatingWebhookConfiguration", "APIService")
_SET_BY_THE_SERVER = (
    *("uid", "resourceVersion", "selfLink", "generation", "managedFields"),
    *("creationTimestamp", "deletionTimestamp", "deletionGracePeriodSeconds"),
)


def read_all(paths: Iterable[str | Path]) -> Reading:
    """As `read`, for a caller that can use nothing less than the whole input."""
    return require_whole(read(paths := list(paths)), paths)


def require_whole(reading: Reading, paths: Iterable[str | Path]) -> Reading:
    if reading.problems:
        raise InputError("these can't be read:" + "".join(f"\n  {problem}" for problem in reading.problems))
    if not reading.manifests:
        named = ", ".join(map(str, paths))
        raise InputError(f"there is no Kubernetes object in {named}. Name your rendered manifests.")
    return reading


def without_server_fields(manifest: Manifest) -> dict[str, Any]:
    """The object without what a server adds to a stored one, so that the output of `kubectl get` can be created."""
    body = manifest.body
    if not isinstance(metadata := body.get("metadata"), dict):
        return body
    body = body | {"metadata": without(metadata, _SET_BY_THE_SERVER)}
    if not manifest.is_stored:
        return body
    body.pop("status", None)
    body["metadata"].pop("ownerReferences", None)  # they hold old uids, so the garbage collector would delete it
    if isinstance(spec := body.get("spec"), dict):
        if (manifest.group, manifest.kind) == ("batch", "Job") and spec.get("selector"):  # it holds the old uid
            body["spec"] = spec | {"manualSelector": True}
        elif (manifest.group, manifest.kind) == ("", "Pod"):
            body["spec"] = without(spec, ("ephemeralContainers",))
    return body


def install_order(kind: str) -> int:
    """A key for a stable sort: namespaces, then CRDs, then what may need either."""
    return {"Namespace": 0, "CustomResourceDefinition": 1}.get(kind, 2)


def without(mapping: dict[str, Any], keys: tuple[str, ...]) -> dict[str, Any]:
    return {key: value for key, value in mapping.items() if key not in keys}
