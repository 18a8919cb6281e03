"""What a controller would make from an object. A server that stores the object may still refuse these."""

from collections.abc import Iterator
from typing import NamedTuple

from kubematrix.client.discovery import Resource
from kubematrix.client.reply import Object, dig
from kubematrix.manifests import FieldPath

_PODS = Resource("v1", "Pod", "pods", True)
_CLAIMS = Resource("v1", "PersistentVolumeClaim", "persistentvolumeclaims", True)
_TEMPLATE = ("spec", "template")
POD_TEMPLATES: dict[str, tuple[str, ...]] = {
    **dict.fromkeys(
        ("Deployment", "ReplicaSet", "ReplicationController", "StatefulSet", "DaemonSet", "Job"), _TEMPLATE
    ),
    "CronJob": ("spec", "jobTemplate", *_TEMPLATE),
}
_REVISION_HASH = "7c9d8b6f54"


class Offspring(NamedTuple):
    what: str
    resource: Resource
    body: Object
    template: FieldPath


def offspring_of(stored: Object) -> Iterator[Offspring]:
    """`stored` is a built-in object, as a server answered it."""
    if not (path := POD_TEMPLATES.get(stored["kind"])) or not (template := dig(stored, ".".join(path))):
        return
    pod = _made_from(template, _PODS)
    claims = dig(stored, "spec.volumeClaimTemplates", [])
    if stored["kind"] == "StatefulSet":
        _give_identity(pod, stored, [dig(claim, "metadata.name", "") for claim in claims])
    yield Offspring("pods", _PODS, pod, path)
    for index, claim in enumerate(claims):
        yield Offspring("claims", _CLAIMS, _made_from(claim, _CLAIMS), ("spec", "volumeClaimTemplates", index))


def _made_from(template: Object, resource: Resource) -> Object:
    metadata = {key: dig(template, f"metadata.{key}", {}) for key in ("labels", "annotations")}
    named = metadata | {"generateName": "kubematrix-"}
    return {"apiVersion": "v1", "kind": resource.kind, "metadata": named, "spec": dict(template.get("spec") or {})}


def _give_identity(pod: Object, stateful_set: Object, claims: list[str]) -> None:
    name, spec = stateful_set["metadata"]["name"], pod["spec"]
    pod["metadata"]["labels"] = pod["metadata"]["labels"] | {"controller-revision-hash": f"{name}-{_REVISION_HASH}"}
    spec |= {"hostname": f"{name}-0", "subdomain": dig(stateful_set, "spec.serviceName", "")}
    spec["volumes"] = [
        *({"name": claim, "persistentVolumeClaim": {"claimName": f"{claim}-{name}-0"}} for claim in claims),
        *(volume for volume in spec.get("volumes") or () if volume["name"] not in claims),
    ]
