from contextlib import ExitStack

import pytest

from kubematrix.testing import dig

from ..watching import watching

EXPECTED = {
    "team=a": "ADDED a 1, MODIFIED a 3, DELETED a 3, ADDED a 7, MODIFIED a 8, DELETED a 8, ADDED last-a 9",
    "team=b": "ADDED b 2, MODIFIED b 6, DELETED b 6, ADDED last-b 10",
    "team in (a,b)": "ADDED a 1, ADDED b 2, MODIFIED a 3, DELETED a 3, MODIFIED b 6, ADDED a 7, MODIFIED a 8, "
    "DELETED a 8, DELETED b 6, ADDED last-a 9, ADDED last-b 10",
}
"""By selector: each event's type, object and step. One that leaves a watch is shown as it last matched."""


@pytest.mark.behaviour(
    "core/watch-events",
    uses="watches",
    docs="https://kubernetes.io/docs/reference/using-api/api-concepts/#efficient-detection-of-changes",
    seconds=1,
)
def test_watch_events(namespace, observed):
    """A watch MUST get each addition, change and deletion of the objects that its label selector matches, and no other.

    An object that loses the label is reported as deleted, and as added when it gets it back.
    """

    def create(name, step, team):
        metadata = {"name": name, "labels": {"team": team}}
        namespace.create({"kind": "ConfigMap", "metadata": metadata, "data": {"step": str(step)}})

    def change(name, step, **labels):
        namespace.patch("ConfigMap", name, {"metadata": {"labels": labels}, "data": {"step": str(step)}})

    path = namespace.path("ConfigMap")
    began = namespace.api.get(path).require()["metadata"]["resourceVersion"]
    with ExitStack() as stack:
        watches = {
            selector: stack.enter_context(watching(namespace.api, path, labelSelector=selector, resourceVersion=began))
            for selector in EXPECTED
        }
        create("a", 1, "a")
        create("b", 2, "b")
        change("a", 3)
        change("a", 4, team=None)
        change("a", 5)
        change("b", 6)
        change("a", 7, team="a")
        change("a", 8)
        for name in "ab":
            namespace.delete("ConfigMap", name)
        create("last-a", 9, "a")
        create("last-b", 10, "b")
        for selector, wanted in EXPECTED.items():
            seen = ", ".join(
                f"{event['type']} {dig(event, 'object.metadata.name')} {dig(event, 'object.data.step')}"
                for event in watches[selector].through("ADDED", wanted.split()[-2])
            )
            assert seen == wanted, f"a watch for {selector} should see [{wanted}], but saw [{seen}]"
    return observed.present()
