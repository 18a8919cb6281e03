from contextlib import ExitStack

import pytest

from kubematrix.testing import dig

from ..watching import steps, watching
from .definitions import FIELDS, TEXT, converted, version

VERSIONS = [
    version(name, {field: TEXT, "shape": TEXT}, storage=name == "v1", selectableFields=[{"jsonPath": f".{field}"}])
    for name, field in FIELDS.items()
]
COLOURS = {"a": "red", "b": "green", "c": "red", "d": "blue", "e": "red"}
RED_EVENTS = [("ADDED", "a"), ("ADDED", "c"), ("ADDED", "e"), ("DELETED", "c"), ("DELETED", "a"), ("DELETED", "e")]


@pytest.mark.behaviour(
    "core/crd-field-selectors",
    gate="CustomResourceFieldSelectors",
    alpha="1.30",
    default="1.31",
    stable="1.32",
    needs=["cluster-changes", "machines"],
    uses=("custom-resources", "watches"),
    docs="https://kubernetes.io/docs/tasks/extend-kubernetes/custom-resources/custom-resource-definitions/"
    "#crd-selectable-fields",
    seconds=10,
)
def test_crd_field_selectors(cluster, namespace, observed):
    """Lists, watches and collection deletes MUST filter by a selectable field, in each of two converted versions."""
    api = cluster.api
    with converted(cluster, namespace, "selected", VERSIONS) as (samples, stored), ExitStack() as stack:

        def select(asked, colour, method="GET"):
            return api.request(method, samples.path(asked), params={"fieldSelector": f"{FIELDS[asked]}={colour}"})

        def names(reply):
            return "".join(sorted(item["metadata"]["name"] for item in reply.require()["items"]))

        empty = select("v1", "red")
        if not dig(stored, "spec.versions[0].selectableFields") and "field label not supported" in empty.message:
            return observed.absent("selectableFields is dropped, and the selector is refused")
        began = empty.require()["metadata"]["resourceVersion"]
        watches = {
            asked: stack.enter_context(
                watching(api, samples.path(asked), fieldSelector=f"{field}=red", resourceVersion=began)
            )
            for asked, field in FIELDS.items()
        }
        for name, colour in COLOURS.items():
            samples.add(name, "v2", colour=colour, shape="round")
        for asked in FIELDS:
            found = names(select(asked, "red"))
            assert found == "ace", f"a list of the red objects in {asked} should hold a, c and e, but holds {found!r}"
            undeclared = api.get(samples.path(asked), params={"fieldSelector": "shape=round"})
            assert undeclared.status == 400, f"a selector on an undeclared field should get 400, but: {undeclared}"

        samples.patch("c", {"paint": "black"})
        for asked, colour, left in (("v1", "green", "acde"), ("v2", "red", "cd")):
            select(asked, colour, "DELETE").require()
            found = names(api.get(samples.path()))
            assert found == left, f"deleting the {colour} ones in {asked} should leave {left!r}, but left {found!r}"
        for asked, watch in watches.items():
            seen = steps(watch.until("each red one's end", lambda events: len(events) >= len(RED_EVENTS)))
            # A collection's objects go in any order.
            assert [*seen[:4], *sorted(seen[4:])] == RED_EVENTS, (
                f"a watch of the red objects in {asked} should see {RED_EVENTS}, but saw {seen}"
            )
    return observed.present()
