"""Creates what other objects need in order to be checked: namespaces, their limits and CRDs.

Only ever on a server of our own. A webhook or a policy in the input is not stored,
so it can't disturb another object's check.
"""

from kubematrix.client.api import Api
from kubematrix.client.crds import wait_served
from kubematrix.client.discovery import group_path
from kubematrix.client.reply import Object, Reply, dig
from kubematrix.manifests import Manifest
from kubematrix.model.errors import ClusterError

_ANYTHING = {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}}


def create_namespace(api: Api, name: str, definition: Manifest | None) -> None:
    """With the labels that the input gives it, as they set its Pod Security level."""
    metadata = {"name": name, "labels": dig(definition.body, "metadata.labels", {}) if definition else {}}
    reply = api.request("POST", "/api/v1/namespaces", {"metadata": metadata})
    if reply.status == 409:
        path, patch = f"/api/v1/namespaces/{name}", "application/merge-patch+json"
        reply = api.request("PATCH", path, {"metadata": metadata}, content_type=patch)
    _require(reply)


def create_limit(api: Api, namespace: str, limit: Object) -> None:
    """A LimitRange, or a ResourceQuota of which nothing is used. Of two with one name, the first counts."""
    collection = f"/api/v1/namespaces/{namespace}/{limit['kind'].lower()}s"
    if (reply := api.request("POST", collection, limit)).ok and (hard := dig(reply.body, "spec.hard")):
        counted = reply.body | {"status": {"hard": hard, "used": dict.fromkeys(hard, "0")}}  # as its controller would
        _require(api.request("PUT", f"{collection}/{counted['metadata']['name']}/status", counted))


def install_crd(api: Api, crd: Object) -> str | None:
    """Returns once its kind is served, or else with the reason why it never will be."""
    collection = f"{group_path(crd['apiVersion'])}/customresourcedefinitions"
    return wait_served(api, _require(api.request("POST", collection, _without_conversion_webhook(crd))))


def _without_conversion_webhook(crd: Object) -> Object:
    """Its webhook doesn't run here. A storage version that takes anything keeps each version's fields instead."""
    spec = crd["spec"]
    if dig(spec, "conversion.strategy") != "Webhook":
        return crd
    spec = spec | {"conversion": {"strategy": "None"}}
    if any(version.get("schema") for version in spec.get("versions") or ()):
        storage = {"name": "kubematrix", "served": False, "storage": True, "schema": _ANYTHING}
        spec["versions"] = [*(version | {"storage": False} for version in spec["versions"]), storage]
    return crd | {"spec": spec}


def _require(reply: Reply) -> Object:
    if not reply.ok:
        raise ClusterError(f"the server could not be prepared: {reply}")
    return reply.body
