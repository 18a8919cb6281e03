import time

import pytest

from kubematrix.testing import dig

from .definitions import SECONDS, Definition, version


def versions(*names, unserved=()):
    """Each has a field of its own, by which its schema is known."""
    return [
        version(name, {field: {"type": "integer", "maximum": 41}}, storage=name == "v1", served=name not in unserved)
        for name, field in (one.split(":") for one in names)
    ]


def schemas(definition, versions):
    return {
        f"{definition.group}/{one['name']}/{definition.kind}": dig(one, "schema.openAPIV3Schema.properties")
        for one in versions
        if one["served"]
    }


class Document:
    """It runs to megabytes, so it is fetched only when it has changed."""

    def __init__(self, api, suffix):
        self._api, self._suffix, self._tag, self._schemas = api, suffix, None, {}

    def schemas(self):
        """The own fields of each kind in the test's groups."""
        time.sleep(0.5)  # each look after a change to any CRD has the server build the document anew
        reply = self._api.get("/openapi/v2", headers={"If-None-Match": self._tag} if self._tag else {})
        if reply.status != 304:
            self._tag, standard = reply.headers.get("ETag"), ("apiVersion", "kind", "metadata")
            self._schemas = {
                "{group}/{version}/{kind}".format_map(kind): {
                    name: field for name, field in schema.get("properties", {}).items() if name not in standard
                }
                for schema in reply.require()["definitions"].values()
                for kind in schema.get("x-kubernetes-group-version-kind", ())
                if kind["group"].endswith(self._suffix) and not kind["kind"].endswith("List")
            }
        return self._schemas


@pytest.mark.behaviour(
    "core/crd-openapi",
    needs="cluster-changes",
    uses="custom-resources",
    docs="https://kubernetes.io/docs/tasks/extend-kubernetes/custom-resources/custom-resource-definitions/"
    "#publish-validation-schema-in-openapi",
    seconds=5,
)
def test_crd_openapi(cluster, namespace, observed):
    """The OpenAPI document MUST hold the schema of each served version of each CRD, and follow their changes."""
    first = Definition(cluster, namespace, "published", versions("v1:a", "v2:b"))
    other_kind = Definition(cluster, namespace, "published", versions("v1:c", "v3:d"), kind="Other")
    other_group = Definition(cluster, namespace, "published-apart", versions("v1:e", "v2:f"))
    current = {one: one.manifest["spec"]["versions"] for one in (first, other_kind, other_group)}
    document = Document(cluster.api, f".{namespace.name}.kubematrix.test")

    def wait_published(what):
        wanted = {key: fields for one, own in current.items() for key, fields in schemas(one, own).items()}
        what = f"the OpenAPI document to {what}, as {[key.partition('/')[2] for key in wanted]}"
        cluster.until(what, document.schemas, lambda found: found == wanted, seconds=SECONDS)

    for definition in current:
        cluster.create(definition.manifest)
    wait_published("hold each version's schema")

    current[first] = versions("v1:a", "v4:b")
    current[other_group] = versions("v1:e", "v2:f", unserved=["v2"])
    for definition in (first, other_group):
        definition.set_versions(current[definition])
    wait_published("follow a version that is renamed, and drop one that is no longer served")
    return observed.present()
