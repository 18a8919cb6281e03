"""A custom resource of the test's own, whose cache and metrics no other test touches."""


class Widgets:
    def __init__(self, cluster, namespace, formats=None):
        self._cluster = cluster
        self.group = f"{namespace.name}.kubematrix.test"
        self.definition = f"widgets.{self.group}"
        self.path = f"/apis/{self.group}/v1/widgets"
        cluster.create("api/widgets.yaml", group=self.group, formats=formats or {})
        cluster.until(
            "the widgets' watch cache to start", self._watch_status, lambda status: status == 200, judged=False
        )

    def cached(self):
        return self._cluster.api.get(self.path, params={"resourceVersion": "0"})

    def try_create(self, name, **fields):
        widget = {"apiVersion": f"{self.group}/v1", "kind": "Widget", "metadata": {"name": name}, **fields}
        return self._cluster.api.request("POST", self.path, widget)

    def create(self, name, **fields):
        return self.try_create(name, **fields).require()

    def paint(self, name, colour):
        patch, style = {"colour": colour}, "application/merge-patch+json"
        return self._cluster.api.quiet.request("PATCH", f"{self.path}/{name}", patch, content_type=style).require()

    def _watch_status(self):
        with self._cluster.api.stream(self.path, params={"watch": "true", "resourceVersion": "0"}) as response:
            return response.status
