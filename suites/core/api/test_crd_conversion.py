import threading

import pytest

from kubematrix.parts.webhooks import Refusal

from .definitions import FIELDS, SECONDS, TEXT, converted, renamed, version

REFUSAL = "this object has no older form"
COLOURS = {"stored-in-v1": "red", "stored-in-v2": "blue"}


def versions(stored):
    return [version(name, {field: TEXT}, storage=name == stored) for name, field in FIELDS.items()]


@pytest.mark.behaviour(
    "core/crd-conversion",
    needs=["cluster-changes", "machines"],
    uses="custom-resources",
    docs="https://kubernetes.io/docs/tasks/extend-kubernetes/custom-resources/custom-resource-definition-versioning/",
    seconds=12,
)
def test_crd_conversion(cluster, namespace, observed):
    """Objects stored in either version MUST be read and listed in the one asked for, with the webhook's changes."""
    refusing, conversions = threading.Event(), []

    def convert(thing, api_version):
        conversions.append((thing["metadata"]["name"], api_version.rpartition("/")[2]))
        # Controllers list the preferred version, v2, and so never meet the refusal.
        if refusing.is_set() and api_version.endswith("/v1"):
            raise Refusal(REFUSAL)
        return renamed(thing, api_version)

    def content(thing):
        return {key: value for key, value in thing.items() if key not in ("kind", "metadata")}

    with converted(cluster, namespace, "converted", versions("v1"), convert) as (samples, _):

        def wanted(name, asked):
            return {"apiVersion": f"{samples.group}/{asked}", FIELDS[asked]: COLOURS[name]}

        def stores_in_v2():
            """Then the webhook has no part in a write in v2."""
            name = f"probe-{len(conversions)}"
            thing = samples.thing(name, "v2")
            cluster.api.request("POST", samples.path("v2"), thing).require()
            cluster.api.request("DELETE", samples.path("v2", name)).require()
            return (name, "v2") not in conversions

        samples.add("stored-in-v1", "v1", paint=COLOURS["stored-in-v1"])
        found, own = content(samples.get("stored-in-v1", "v2")), wanted("stored-in-v1", "v2")
        assert found == own, f"an object stored in v1 should be read in v2 as {own}, but is {found}"

        samples.set_versions(versions("v2"))
        cluster.until("new objects to be stored in v2", stores_in_v2, seconds=SECONDS)
        samples.add("stored-in-v2", "v2", colour=COLOURS["stored-in-v2"])
        for asked in FIELDS:
            items = cluster.api.get(samples.path(asked)).require()["items"]
            found = {item["metadata"]["name"]: content(item) for item in items}
            own = {name: wanted(name, asked) for name in COLOURS}
            assert found == own, f"a list in {asked} should hold {own}, but holds {found}"

        refusing.set()
        try:
            refused, direct = (cluster.api.get(samples.path(asked, "stored-in-v2")) for asked in FIELDS)
        finally:
            refusing.clear()
        assert refused.status == 500 and REFUSAL in refused.message, (
            f"a read should fail in the webhook's words when that refuses, but: {refused}"
        )
        assert direct.ok and content(direct.body) == wanted("stored-in-v2", "v2"), (
            f"a read in the stored version should work without the webhook, but: {direct} {direct.body}"
        )
    return observed.present()
