"""Lists whole kinds, and all the kinds that there are."""

from kubematrix.client.api import Api
from kubematrix.client.discovery import Resource, group_path
from kubematrix.client.reply import Object, Reply, dig

_PAGE = 500


def listable(api: Api) -> list[Resource]:
    """Each kind that stores objects, once, in the version that the server prefers for it."""
    groups = api.get("/apis").require()["groups"]
    found: dict[tuple[str, str], Resource] = {}
    for api_version in ["v1", *(version["groupVersion"] for group in groups for version in group["versions"])]:
        reply = api.get(group_path(api_version))
        # 503 is an aggregated API whose server is down.
        for entry in [] if reply.status in (404, 503) else reply.require().get("resources") or []:
            if "/" not in entry["name"] and {"list", "delete"} <= set(entry.get("verbs") or []):
                resource = Resource(api_version, entry["kind"], entry["name"], entry["namespaced"])
                found.setdefault((api_version.rpartition("/")[0], entry["name"]), resource)
    return list(found.values())


def list_objects(
    api: Api, resource: Resource, *, namespace: str | None = None, labels: str | None = None
) -> tuple[Reply, list[Object]]:
    """The last page's reply, which may be a refusal, and the objects of all pages."""
    things: list[Object] = []
    path, token = resource.path(namespace), None
    while True:
        reply = api.get(path, params={"labelSelector": labels, "limit": _PAGE, "continue": token})
        if token and reply.status == 410:  # the pages' snapshot was compacted away, and a whole list can't expire
            things, reply = [], api.get(path, params={"labelSelector": labels})
        things += (reply.body.get("items") or []) if reply.ok else []
        if not (reply.ok and (token := dig(reply.body, "metadata.continue"))):
            return reply, things
