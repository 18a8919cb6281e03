"""Custom resources of a test's own, in any number of versions."""

from contextlib import contextmanager

from kubematrix.parts.webhooks import conversion_webhook

KIND = "CustomResourceDefinition"
TEXT = {"type": "string"}
SECONDS = 60


def version(name, properties, *, storage=True, **more):
    schema = {"openAPIV3Schema": {"type": "object", "properties": properties}}
    return {"name": name, "served": True, "storage": storage, "schema": schema, **more}


def manifest(group, versions, *, kind="Sample", scope="Cluster", **spec):
    names = {"kind": kind, "plural": f"{kind.lower()}s"}
    return {
        "kind": KIND,
        "metadata": {"name": f"{names['plural']}.{group}"},
        "spec": {"group": group, "scope": scope, "names": names, "versions": versions, **spec},
    }


class Definition:
    """Its group begins with `name`. Nothing is made before `create`."""

    def __init__(self, cluster, namespace, name, versions, **options):
        self._cluster, self.group = cluster, f"{name}.{namespace.name}.kubematrix.test"
        self.manifest = manifest(self.group, versions, **options)
        self.name, spec = self.manifest["metadata"]["name"], self.manifest["spec"]
        self.kind, self.plural = spec["names"]["kind"], spec["names"]["plural"]
        self._scope = f"/namespaces/{namespace.name}" if spec["scope"] == "Namespaced" else ""

    def create(self):
        """Returns the stored definition, once each of its versions is served."""
        self._cluster.create(self.manifest)
        stored = self._cluster.wait_condition(KIND, self.name, "Established", seconds=SECONDS)
        for one in self.manifest["spec"]["versions"]:
            self._cluster.until(
                f"{self.name} to be served in {one['name']}",
                lambda one=one: self._cluster.api.get(self.path(one["name"])),
                lambda reply: reply.ok,
                seconds=SECONDS,
            )
        return stored

    def set_versions(self, versions):
        self._cluster.patch(KIND, self.name, {"spec": {"versions": versions}})

    def delete(self):
        self._cluster.delete(KIND, self.name)
        self._cluster.wait_gone(KIND, self.name, seconds=SECONDS)

    def path(self, version="v1", name=""):
        return f"/apis/{self.group}/{version}{self._scope}/{self.plural}/{name}".rstrip("/")

    def thing(self, name, version="v1", **fields):
        return {"apiVersion": f"{self.group}/{version}", "kind": self.kind, "metadata": {"name": name}, **fields}

    def add(self, name, version="v1", **fields):
        return self._cluster.api.request("POST", self.path(version), self.thing(name, version, **fields)).require()

    def get(self, name, version="v1"):
        return self._cluster.api.get(self.path(version, name)).require()

    def patch(self, name, patch, version="v1"):
        style = "application/merge-patch+json"
        return self._cluster.api.request("PATCH", self.path(version, name), patch, content_type=style).require()


FIELDS = {"v1": "paint", "v2": "colour"}
"""What each version of a converted definition calls the one field that they share."""


def renamed(thing, api_version):
    """The conversion between those versions."""
    old, new = (FIELDS[one.rpartition("/")[2]] for one in (thing["apiVersion"], api_version))
    return {new if key == old else key: value for key, value in thing.items()}


@contextmanager
def converted(cluster, namespace, name, versions, convert=renamed):
    """Yields a definition with a conversion webhook, and as the server stored it."""
    with conversion_webhook(cluster, convert) as conversion:
        definition = Definition(cluster, namespace, name, versions, conversion=conversion)
        try:
            yield definition, definition.create()
        finally:
            # Once the webhook is gone, objects that can't be listed would stall the garbage collector.
            if cluster.try_delete(KIND, definition.name).ok:
                cluster.wait_gone(KIND, definition.name, seconds=SECONDS, judged=False)
