"""The objects that go through the upgrade, and how they get onto the cluster."""

import math
import time
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from kubematrix.binaries.images import WORKLOAD_IMAGE
from kubematrix.client.api import Api
from kubematrix.client.crds import wait_served
from kubematrix.client.discovery import Discovery, Resource
from kubematrix.client.reply import Object, Reply, dig
from kubematrix.manifests import Manifest
from kubematrix.manifests.prepare import CALL_A_POD, install_order
from kubematrix.model.deadlines import scaled
from kubematrix.model.errors import InputError
from kubematrix.model.objects import ObjectRef
from kubematrix.model.versions import Version
from kubematrix.output.words import counted
from kubematrix.testing import templates
from kubematrix.upgrade import exports, images, secrets

_RETRY_SECONDS = 20


@dataclass
class Item:
    source: str
    body: Object
    resource: Resource | None = None
    """Known once it is applied."""

    @property
    def namespace(self) -> str | None:
        namespaced = self.resource is None or self.resource.namespaced
        return str(dig(self.body, "metadata.namespace") or "default") if namespaced else None

    @property
    def name(self) -> str:
        return str(dig(self.body, "metadata.name", ""))

    @property
    def title(self) -> str:
        return title(self.body["kind"], self.namespace, self.name)

    def send(self, api: Api, *, dry_run: bool = False) -> Reply:
        assert self.resource
        if not self.name:
            return api.request("POST", self.resource.path(self.namespace), self.body)
        return api.request(
            "PATCH",
            self.resource.path(self.namespace, self.name),
            self.body,
            params={"fieldManager": "kubematrix", "force": "true", "dryRun": "All" if dry_run else None},
            content_type="application/apply-patch+yaml",
        )


@dataclass
class Workloads:
    items: list[Item]
    stand_in_images: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def title(kind: str, namespace: str | None, name: str) -> str:
    return ObjectRef(kind=kind, namespace=namespace, name=name).title


def bundled(template: str, version: Version, **values: Any) -> list[Item]:
    values |= {"linger_seconds": min(math.ceil(scaled(3)), 25)}  # within the grace period of a drain
    values |= {"image": WORKLOAD_IMAGE, "v1_or_beta": "v1" if version.at_least("1.21") else "v1beta1"}
    return [Item(template, body) for body in templates.render(f"upgrade/{template}", [], values)]


def from_manifests(manifests: list[Manifest], archives: list[Path], stand_in: bool) -> Workloads:
    loaded = {image for archive in archives for image in images.images_in(archive)}
    items = [Item(manifest.ref.place, body) for manifest, body in exports.for_a_new_cluster(manifests)]
    replaced = sorted({image for item in items for image in images.fit(item.body, loaded)})
    if replaced and not stand_in:
        raise InputError(
            f"the rehearsal's nodes have no network, and can't pull {', '.join(replaced)}. "
            "Add --stand-in-images, or give each image with --image-archive."
        )
    workloads = Workloads([], replaced)
    if left_out := len(manifests) - len(items):
        workloads.notes.append(f"The cluster makes its own in place of {counted(left_out, 'exported object')}.")
    for item in items:
        if isinstance(metadata := item.body.get("metadata"), dict):  # no owner can have that uid in a new cluster
            metadata.pop("ownerReferences", None)
        if replaced and item.body["kind"] in CALL_A_POD:
            workloads.notes.append(f"{item.body['kind']} {item.name} was left out, as no stand-in can answer for it.")
        else:
            workloads.items.append(item)
    for secret in () if archives else secrets.missing([item.body for item in items]):  # a real image may make its own
        workloads.items.insert(0, stood_in := Item("a stand-in", secret))
        workloads.notes.append(f"A placeholder stood in for {stood_in.title}, which a pod needs and the input lacks.")
    return workloads


def apply(api: Api, items: list[Item]) -> None:
    """Makes their namespaces too. Raises InputError with each object that the cluster refuses."""
    discovery = Discovery(api)
    waiting = sorted(items, key=lambda item: (item.body["kind"] in CALL_A_POD, install_order(item.body["kind"])))
    deadline = time.monotonic() + _RETRY_SECONDS
    # A ServiceAccount or a webhook that one object brings takes a moment to be there for the next.
    while refusals := [(item, *refusal) for item in waiting if (refusal := _apply(api, discovery, item))]:
        if len(refusals) < len(waiting):
            deadline = time.monotonic() + _RETRY_SECONDS
        final = [refusal for refusal in refusals if refusal[1] in (400, 422)]
        if final or time.monotonic() > deadline:
            causes = "".join(f"\n  {item.source}: {cause}" for item, _, cause in final or refusals)
            raise InputError(f"Kubernetes {api.version()} refuses these. Fix them first:{causes}")
        waiting = [item for item, _, _ in refusals]
        time.sleep(0.3)


def _apply(api: Api, discovery: Discovery, item: Item) -> tuple[int, str] | None:
    item.resource = discovery.find(f"{item.body['apiVersion']}/{item.body['kind']}")
    if not item.resource:
        return 404, f"{item.body['kind']} is not served in {item.body['apiVersion']}"
    reply = item.send(api)
    if reply.status == 404 and dig(reply.body, "details.kind") == "namespaces":
        api.request("POST", "/api/v1/namespaces", {"metadata": {"name": item.namespace}})
        reply = item.send(api)
    if not reply.ok:
        return reply.status, f"{item.title}: {reply.message}"
    if not (name := dig(reply.body, "metadata.name")):  # a review, which is answered and forgotten
        return 400, f"a {item.body['kind']} is not stored, so it can't go through an upgrade"
    item.body["metadata"]["name"] = name
    if item.body["kind"] == "CustomResourceDefinition" and (conflict := wait_served(api, reply.body)):
        return 422, f"{item.title}: {conflict}"
    return None
