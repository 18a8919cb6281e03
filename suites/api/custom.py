"""A custom resource with a schema of the test's choice."""

from ..samples import definition


class Samples:
    def __init__(self, cluster, namespace, schema, name="own", **more):
        """`reply` is the answer to the CRD's creation. If that succeeded, its kind is served."""
        self._cluster = cluster
        self.definition = definition(schema, **more)(namespace, name)
        self.name = self.definition["metadata"]["name"]
        self.reply = cluster.try_create(self.definition)
        self.api_version = f"{self.definition['spec']['group']}/v1"
        self.path = f"/apis/{self.api_version}/samples"
        if self.reply.ok:
            cluster.until("the kind to be served", lambda: cluster.api.get(self.path).ok, judged=False)

    def try_create(self, name, value):
        sample = {"apiVersion": self.api_version, "kind": "Sample", "metadata": {"name": name}, "value": value}
        return self._cluster.api.request("POST", self.path, sample)

    def try_patch(self, name, patch):
        style = "application/merge-patch+json"
        return self._cluster.api.request("PATCH", f"{self.path}/{name}", patch, content_type=style)
