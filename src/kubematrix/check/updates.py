"""Where the input has an old and a new form of one object, tries the step between them on a server of our own."""

import base64
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import pairwise

import msgspec

from kubematrix.check import replies
from kubematrix.check.dry_run import DryRun
from kubematrix.check.fields import replaced
from kubematrix.check.preparation import as_new
from kubematrix.check.results import Finding
from kubematrix.check.serving import Serving
from kubematrix.client.api import Api
from kubematrix.client.discovery import Resource
from kubematrix.client.reply import Object, dig
from kubematrix.client.waiting import poll
from kubematrix.manifests import Manifest
from kubematrix.manifests.prepare import CALL_A_POD, without
from kubematrix.model.quantities import quantity
from kubematrix.model.shapes import mapping

# Once stored, these would act on other requests.
_NEVER_STORED = (*CALL_A_POD, "Namespace", "ResourceQuota", "LimitRange", "FlowSchema", "ServiceCIDR")
_REMEDY = "Keep the old value, or delete the object and create it anew. If they are for two clusters, check each alone."
_SIZE = ("spec", "resources", "requests", "storage")


def pairs(manifests: Iterable[Manifest], namespace: str) -> list[tuple[Manifest, Manifest]]:
    """What comes from a cluster is the old form. Otherwise the earlier in the input is."""
    forms = defaultdict(list)
    for one in manifests:
        is_storable = one.kind not in _NEVER_STORED and "AdmissionPolicy" not in one.kind
        if one.metadata.get("name") and is_storable and one.source in ("manifest", "live-object"):
            forms[one.group, one.kind, one.namespace or namespace, one.name].append(one)
    found: list[tuple[Manifest, Manifest]] = []
    for same in forms.values():
        stored, written = ([one for one in same if one.is_stored == wanted] for wanted in (True, False))
        found += [(stored[-1], new) for new in written] if stored else pairwise(written)
    # Two overlays are for two clusters.
    found = [(old, new) for old, new in found if old.body != new.body and not (old.origin and new.origin)]
    return sorted(found, key=lambda pair: pair[0].kind == "CustomResourceDefinition")  # its objects need it first


def _blanked(secret: Manifest, old: Manifest) -> Manifest:
    """No data may reach the server's store. All that an update depends on is which values change."""
    before = _data_of(old)
    texts = {key: "{}" if before.get(key) == value else "{ }" for key, value in _data_of(secret).items()}
    data = {key: base64.b64encode(text.encode()).decode() for key, text in texts.items()}
    annotations = dict.fromkeys(mapping(secret.metadata.get("annotations")), "{}")
    body = without(secret.body, ("stringData",)) | {"data": data}
    return replace(secret, body=body | {"metadata": secret.metadata | {"annotations": annotations}})


def _data_of(secret: Manifest) -> Object:
    plain = mapping(secret.body.get("stringData")).items()
    encoded = {key: base64.b64encode(str(text).encode(errors="replace")).decode() for key, text in plain}
    return mapping(secret.body.get("data")) | encoded


def _without_growth(claim: Manifest, old: Manifest) -> Manifest:
    """Only a bound claim may grow, and none is bound here."""
    before, after = (dig(one.body, ".".join(_SIZE)) for one in (old, claim))
    grows = before and after and quantity(after) > quantity(before)
    return replace(claim, body=replaced(claim.body, _SIZE, before)) if grows else claim


class Updates:
    def __init__(self, api: Api, dry_run: DryRun, serving: Serving, namespace: str) -> None:
        self._api, self._dry_run, self._serving, self._namespace = api, dry_run, serving, namespace

    def refusals(self, old: Manifest, new: Manifest) -> Iterator[Finding]:
        before, after = (self._serving.find(one.api_version, one.kind) for one in (old, new))
        assert before
        assert after
        namespace = (new.namespace or self._namespace) if after.namespaced else None
        if new.kind == "Secret":
            old, new = _blanked(old, old), _blanked(new, old)
        elif new.kind == "PersistentVolumeClaim":
            new = _without_growth(new, old)
        if not self._store(before, namespace, old):
            self._dry_run.assumptions.add(f"{old.ref.place} could not be stored, so its update was not tried")
            return
        reply = self._dry_run.update(after.path(namespace, new.name), as_new(new, namespace))
        for fault in replies.from_refusal(new, reply) if reply.status in (403, 422) else ():
            message = f"as an update of {old.ref.place or 'the live object'}: {fault.message}"
            yield msgspec.structs.replace(fault, message=message, remedy=_REMEDY, about="update")

    def _store(self, resource: Resource, namespace: str | None, old: Manifest) -> bool:
        path, body = resource.path(namespace, old.name), as_new(old, namespace)
        self._remove(path)
        if old.is_stored:  # applied, its defaults would count as the owner's, and go with the update
            answer = self._dry_run.send(resource, namespace, body)
            return self._api.request("POST", resource.path(namespace), answer.sent).ok
        params, kind = {"fieldManager": "kubectl"}, "application/apply-patch+yaml"
        return self._api.request("PATCH", path, body, params=params, content_type=kind).ok

    def _remove(self, path: str) -> None:
        if self._api.request("DELETE", path, {"gracePeriodSeconds": 0, "propagationPolicy": "Background"}).ok:
            free: Object = {"metadata": {"finalizers": None}}  # no controller runs that would take them off
            self._api.request("PATCH", path, free, content_type="application/merge-patch+json")
            poll(f"{path} to go", lambda: self._api.get(path).status == 404, seconds=60)
