"""Removes what one run made on a cluster, and nothing else."""

import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass

from kubematrix.backends.base import OWNER_LABEL
from kubematrix.backends.existing.inventory import list_objects, listable
from kubematrix.client.api import Api
from kubematrix.client.deprecation import may_be_deprecated
from kubematrix.client.discovery import Resource
from kubematrix.client.reply import Object, Reply, dig
from kubematrix.client.waiting import WaitExpired, poll
from kubematrix.model.errors import NotRun

_NAMESPACES = Resource("v1", "Namespace", "namespaces", False)
_PATIENCE_SECONDS = 10
_CONFLICT_ATTEMPTS = 5
# A test's pod may ignore SIGTERM for minutes, or sit on a fake node that is gone. A Job's finalizer holds its pods
# until they end, and a namespace that deletes its pods first holds the Job until they are gone.
_FORCED = {("v1", "Pod"), ("batch/v1", "Job")}


@dataclass(frozen=True)
class Sweep:
    api: Api
    owner: str
    since: str
    """When the run began, by the server's clock."""
    everywhere: bool
    """The run had permission to make things outside its namespaces."""
    controllers: bool

    def run(self, seconds: float) -> list[str]:
        """Returns what is left at the deadline."""
        resources = listable(self.api) if self.everywhere else [_NAMESPACES]
        left: dict[str, tuple[Resource, Object]] = {}
        spared = []
        for resource, thing in self._labelled(resources):
            if self._is_ours(thing):
                left[_path(resource, thing)] = resource, thing
            else:
                self._patch(resource, thing, {"labels": {OWNER_LABEL: None}})
                spared.append(f"{_name(resource, thing)} (it is older than the run, and a test changed it)")
        help_at = time.monotonic() + (_PATIENCE_SECONDS if self.controllers else 0)

        def look() -> bool:
            nonlocal help_at
            for resource, thing in left.values():
                if not dig(thing, "metadata.deletionTimestamp"):
                    self._delete(resource, thing)
            if left and time.monotonic() >= help_at:
                contents = self._kinds_in_namespaces()
                for resource, thing in left.values():
                    self._unblock(resource, thing, contents)
                help_at = time.monotonic() + _PATIENCE_SECONDS
            fresh = {_path(*found): found for found in self._labelled(list({kind for kind, _ in left.values()}))}
            left.clear()
            left.update({path: found for path, found in fresh.items() if self._is_ours(found[1])})
            return not left

        with suppress(WaitExpired):
            poll("the run's objects to be gone", look, seconds=seconds, longest_pause=0.5)
        return [f"{_name(resource, thing)} ({_obstacle(thing)})" for resource, thing in left.values()] + spared

    def _kinds_in_namespaces(self) -> list[Resource]:
        kinds = [kind for kind in listable(self.api) if kind.namespaced]
        if self.everywhere or not self.controllers:
            return kinds
        version = self.api.version()
        return [kind for kind in kinds if not may_be_deprecated(kind.api_version, kind.plural, version)]

    def _labelled(self, resources: list[Resource]) -> Iterator[tuple[Resource, Object]]:
        for resource in resources:
            reply, things = list_objects(self.api, resource, labels=f"{OWNER_LABEL}={self.owner}")
            if resource == _NAMESPACES or reply.status not in (404, 405, 503):  # a test's own API may be gone
                reply.require()
            yield from ((resource, thing) for thing in things)

    def _is_ours(self, thing: Object) -> bool:
        # An apply puts our label on an object that was there before, too.
        metadata = thing["metadata"]
        return bool(metadata["name"].startswith("kubematrix-") or metadata["creationTimestamp"] >= self.since)

    def _unblock(self, resource: Resource, thing: Object, contents: list[Resource]) -> None:
        self._on_latest(resource, thing, self._drop_own_finalizers)
        if resource != _NAMESPACES or (self.controllers and not dig(thing, "metadata.deletionTimestamp")):
            return
        name = thing["metadata"]["name"]
        for kind in contents:
            with suppress(NotRun):  # a kind that we may not touch, we didn't make
                for content in list_objects(self.api, kind, namespace=name)[1]:
                    self._on_latest(kind, content, self._drop_own_finalizers)
                    if not self.controllers or (kind.api_version, kind.kind) in _FORCED:
                        self._delete(kind, content, grace_seconds=0)
        if self.controllers:  # without a change, the controller sleeps for half of the longest grace period
            self._patch(resource, thing, {"annotations": {"kubematrix/swept": str(time.time())}})
        else:
            self._on_latest(resource, thing, self._finalize)

    def _on_latest(self, resource: Resource, thing: Object, write: Callable[[Resource, Object], Reply | None]) -> None:
        """Makes a write that rests on the object's resourceVersion, and after a conflict works it out anew."""
        uid = thing["metadata"]["uid"]
        for _ in range(_CONFLICT_ATTEMPTS):
            if not ((reply := write(resource, thing)) and reply.status == 409):
                return
            thing = self.api.get(_path(resource, thing)).body
            if dig(thing, "metadata.uid") != uid:
                return

    def _drop_own_finalizers(self, resource: Resource, thing: Object) -> Reply | None:
        # Anybody else's finalizer may stand for something that costs money, such as a load balancer.
        finalizers, version = dig(thing, "metadata.finalizers", []), thing["metadata"]["resourceVersion"]
        if (kept := [name for name in finalizers if "kubematrix" not in name]) == finalizers:
            return None
        return self._patch(resource, thing, {"finalizers": kept, "resourceVersion": version})

    def _finalize(self, resource: Resource, namespace: Object) -> Reply:
        """Does the missing controller's last step. A PUT replaces the metadata too, so all of it is sent back."""
        finalizers = dig(namespace, "spec.finalizers", [])
        kept = [name for name in finalizers if name != "kubernetes" and "kubematrix" not in name]
        return self.api.request(
            "PUT", f"{_path(resource, namespace)}/finalize", namespace | {"spec": {"finalizers": kept}}
        )

    def _patch(self, resource: Resource, thing: Object, metadata: Object) -> Reply:
        path = _path(resource, thing)
        return self.api.request("PATCH", path, {"metadata": metadata}, content_type="application/merge-patch+json")

    def _delete(self, resource: Resource, thing: Object, grace_seconds: int | None = None) -> None:
        options = {
            "propagationPolicy": "Background",
            "gracePeriodSeconds": grace_seconds,
            "preconditions": {"uid": thing["metadata"]["uid"]},
        }
        self.api.request("DELETE", _path(resource, thing), options)


def _path(resource: Resource, thing: Object) -> str:
    return resource.path(dig(thing, "metadata.namespace"), thing["metadata"]["name"])


def _name(resource: Resource, thing: Object) -> str:
    return f"{resource.kind} {'/'.join(filter(None, [dig(thing, 'metadata.namespace'), thing['metadata']['name']]))}"


def _obstacle(thing: Object) -> str:
    if not dig(thing, "metadata.deletionTimestamp"):
        return "its deletion was refused"
    causes = [entry.get("message", "") for entry in dig(thing, "status.conditions", []) if entry["status"] == "True"]
    if finalizers := dig(thing, "metadata.finalizers"):
        return f"held by {', '.join(finalizers)}"
    return "; ".join(filter(None, causes)) or "still terminating"
