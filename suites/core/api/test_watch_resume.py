import pytest

from kubematrix.testing import dig

from ..watching import watching

WRITES = [
    *(("ADDED", "a"), ("ADDED", "b"), ("MODIFIED", "a"), ("ADDED", "c"), ("MODIFIED", "b"), ("DELETED", "a")),
    *(("MODIFIED", "c"), ("MODIFIED", "b"), ("ADDED", "a"), ("DELETED", "c"), ("MODIFIED", "a"), ("ADDED", "last")),
]


def told(events):
    return [(one["type"], dig(one, "object.metadata.name"), dig(one, "object.data.step")) for one in events]


@pytest.mark.behaviour(
    "core/watch-resume",
    uses="watches",
    docs="https://kubernetes.io/docs/reference/using-api/api-concepts/#semantics-for-watch",
    seconds=1,
)
def test_watch_resume(namespace, observed):
    """A watch from a past resourceVersion MUST deliver exactly the later events, in the order of the writes."""
    path, state, history = namespace.path("ConfigMap"), {}, []

    def write(change, name):
        if change == "DELETED":
            namespace.delete("ConfigMap", name)
            return history.append((change, name, state.pop(name)))
        state[name] = str(len(history))
        thing = {"kind": "ConfigMap", "metadata": {"name": name, "labels": {"run": "a"}}, "data": {"step": state[name]}}
        namespace.create(thing) if change == "ADDED" else namespace.patch("ConfigMap", name, thing)
        return history.append((change, name, state[name]))

    def replay(done, version):
        with watching(namespace.api, path, labelSelector="run", resourceVersion=version) as watch:
            events = watch.through("ADDED", "last")
        assert told(events) == history[done:], (
            f"a watch from after write {done} should deliver {history[done:]}, but delivered {told(events)}"
        )
        return events

    began = namespace.api.get(path).require()["metadata"]["resourceVersion"]
    for change, name in WRITES:
        write(change, name)
    # As a client resumes: from the last event that it got, a deletion's too.
    for done, event in enumerate(replay(0, began)[:-1], start=1):
        replay(done, event["object"]["metadata"]["resourceVersion"])

    with watching(namespace.api, path, labelSelector="run") as watch:
        present = sorted(("ADDED", name, step) for name, step in state.items())
        watch.until("the present state", lambda events: len(events) >= len(present))
        write("DELETED", "last")
        *first, _ = told(watch.through("DELETED", "last"))
    assert sorted(first) == present, f"a watch with no resourceVersion should begin with {present}, but saw {first}"
    return observed.present()
