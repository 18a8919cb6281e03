"""What the rows on admission webhooks share."""

from kubematrix.testing import dig

from ..api import definitions

DOCS = "https://kubernetes.io/docs/reference/access-authn-authz/extensible-admission-controllers/"
NEEDS = ("machines", "cluster-changes")
KINDS = {False: "ValidatingWebhookConfiguration", True: "MutatingWebhookConfiguration"}
"""By whether the webhook is mutating."""
MARK = "kubematrix.test/admission"


def rules(group, resources, operations):
    return [{"apiGroups": [group], "apiVersions": ["*"], "resources": resources, "operations": operations}]


def marked(namespace):
    """Labels for `only_marked`."""
    return {MARK: namespace.name}


def only_marked(namespace):
    """A namespaceSelector lets every cluster-scoped object through, so other tests' must be kept out by label."""
    return {"objectSelector": {"matchLabels": marked(namespace)}}


def config_map(name, labels=None, **data):
    return {"kind": "ConfigMap", "metadata": {"name": name, "labels": labels or {}}, "data": data}


def idle_configuration(namespace, kind, **fields):
    """Without a name. Its webhook is for a group that doesn't exist, and so is never called."""
    webhook = {
        "name": "idle.kubematrix.test",
        "clientConfig": {"service": {"namespace": namespace.name, "name": "none"}},
        "rules": rules(f"none.{namespace.name}.kubematrix.test", ["nothings"], ["CREATE"]),
        "admissionReviewVersions": ["v1"],
        "sideEffects": "None",
    }
    return {"kind": kind, "webhooks": [webhook | fields]}


def change_webhook(cluster, webhook, field, value):
    """Replaces one field of an `admission_webhook`, and returns the webhook as it is stored."""
    kind, name = webhook.configuration["kind"], webhook.configuration["metadata"]["name"]
    place = [one["name"] for one in cluster.get(kind, name)["webhooks"]].index(webhook.name)
    patch = [{"op": "replace", "path": f"/webhooks/{place}/{field}", "value": value}]
    return cluster.patch(kind, name, patch, style="json")["webhooks"][place]


def assert_denied(reply, what, words):
    assert not reply.ok and "denied the request" in reply.message and words in reply.message, (
        f"{what} should be refused with the webhook's words {words!r}, but: {reply}"
    )


class Gadgets:
    """A namespaced custom resource of the test's own, in v1 and v2, with strings under `data`."""

    def __init__(self, cluster, namespace, *keys):
        self._cluster, self._namespace = cluster, namespace
        self.group = f"{namespace.name}.kubematrix.test"
        self.name = f"gadgets.{self.group}"
        self.definition = definitions.manifest(
            self.group, self.versions("v1", *keys), kind="Gadget", scope="Namespaced"
        )
        self.definition["metadata"]["labels"] = marked(namespace)

    @staticmethod
    def versions(stored, *keys):
        data = {"type": "object", "properties": dict.fromkeys(keys, definitions.TEXT)}
        return [definitions.version(name, {"data": data}, storage=name == stored) for name in ("v1", "v2")]

    def wait_served(self):
        def is_served():
            here, kinds = self._namespace, map(self.kind, ("v1", "v2"))
            return all(here.serves(kind) and here.api.get(here.path(kind)).ok for kind in kinds)

        self._cluster.until("the gadgets to be served", is_served, judged=False)

    def kind(self, version="v1"):
        return f"{self.group}/{version}/Gadget"

    def manifest(self, name, version="v1", **data):
        return {"apiVersion": f"{self.group}/{version}", "kind": "Gadget", "metadata": {"name": name}, "data": data}

    def data(self, name):
        return dig(self._namespace.get(self.kind(), name), "data")
