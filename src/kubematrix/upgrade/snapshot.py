"""What the cluster holds between two steps."""

from dataclasses import dataclass, field

from kubematrix.backends.existing.inventory import list_objects, listable
from kubematrix.client.api import Api
from kubematrix.client.discovery import Resource
from kubematrix.client.reply import Object, dig
from kubematrix.upgrade.workloads import Item, title

PODS = Resource("v1", "Pod", "pods", True)
CLAIMS = Resource("v1", "PersistentVolumeClaim", "persistentvolumeclaims", True)
EVENTS = Resource("v1", "Event", "events", True)


@dataclass(frozen=True)
class Stored:
    body: Object | None
    """None if it is gone or can't be read."""
    trouble: str = ""
    unreadable: bool = False
    warnings: frozenset[str] = frozenset()


@dataclass
class Snapshot:
    objects: dict[str, Stored] = field(default_factory=dict)
    """By title."""
    pods: dict[str, Object] = field(default_factory=dict)
    """By uid."""
    kills: dict[tuple[str, str], Object] = field(default_factory=dict)
    """The events by which a kubelet says that it stops a container, by their uid and count."""

    def blind_spots(self) -> list[str]:
        """Of the first snapshot: the objects about which no later one can tell anything."""
        return [
            f"{name} was not followed, as it could not be read before any upgrade: {stored.trouble}"
            for name, stored in self.objects.items()
            if not stored.body
        ]


def everything(api: Api, resource: Resource) -> list[Object]:
    reply, things = list_objects(api, resource)
    reply.require()
    return things


def title_of(kind: str, thing: Object) -> str:
    return title(kind, dig(thing, "metadata.namespace"), thing["metadata"]["name"])


def controller_of(thing: Object) -> Object:
    return next((owner for owner in dig(thing, "metadata.ownerReferences", []) if owner.get("controller")), {})


def has_ended(pod: Object) -> bool:
    return dig(pod, "status.phase") in ("Succeeded", "Failed")


def take(api: Api, items: list[Item]) -> Snapshot:
    served = listable(api)
    objects = {title_of(CLAIMS.kind, claim): _claim(claim) for claim in everything(api, CLAIMS)}
    # A finished Job that deletes itself is not lost.
    lasting = (item for item in items if dig(item.body, "spec.ttlSecondsAfterFinished") is None)
    objects |= {_key(item): _read(api, item, served) for item in lasting}
    kills = (event for event in everything(api, EVENTS) if event.get("reason") == "Killing")
    return Snapshot(
        objects,
        {pod["metadata"]["uid"]: pod for pod in everything(api, PODS)},
        {(event["metadata"]["uid"], str(event.get("count"))): event for event in kills},
    )


def _key(item: Item) -> str:
    """A custom kind may have the name of another group's."""
    group = item.body["apiVersion"].rpartition("/")[0]
    custom = "." in group and not group.endswith(".k8s.io")
    return title(f"{item.body['kind']}.{group}", item.namespace, item.name) if custom else item.title


def _claim(claim: Object) -> Stored:
    return Stored(claim | {"apiVersion": CLAIMS.api_version})


def _read(api: Api, item: Item, served: list[Resource]) -> Stored:
    assert item.resource
    reply, warnings = api.get(item.resource.path(item.namespace, item.name)), set()
    if reply.ok:
        again = item.send(api, dry_run=True)
        warnings = {*again.warnings, *([] if again.ok else [f"{item.source} would be refused: {again.message}"])}
    elif reply.status == 404 and not dig(reply.body, "details.name"):
        if not (home := _new_home(item.resource, served)):
            return Stored(None, f"{item.resource.kind} is no longer served in any version")
        warnings = {f"{item.source} must move from {item.resource.api_version}, which is gone, to {home.api_version}"}
        reply = api.get(home.path(item.namespace, item.name))
    if reply.ok:
        return Stored(reply.body, warnings=frozenset(warnings))
    return Stored(None, "it is gone" if reply.status == 404 else reply.message, unreadable=reply.status != 404)


def _new_home(old: Resource, served: list[Resource]) -> Resource | None:
    def group(resource: Resource) -> str:
        return resource.api_version.rpartition("/")[0]

    # The kinds of "extensions" moved to other groups.
    return next((new for new in served if new.kind == old.kind and group(old) in (group(new), "extensions")), None)
