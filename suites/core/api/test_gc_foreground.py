import pytest

from kubematrix.testing import dig

KIND, SECONDS = "ConfigMap", 60
RING = ("ring-a", "ring-b", "ring-c")


def owned_by(*owners):
    names = ({key: owner["metadata"][key] for key in ("name", "uid")} for owner in owners)
    return {"ownerReferences": [{"apiVersion": "v1", "kind": KIND, "blockOwnerDeletion": True, **one} for one in names]}


@pytest.mark.behaviour(
    "core/gc-foreground",
    needs="controllers",
    uses="garbage-collector",
    docs="https://kubernetes.io/docs/concepts/architecture/garbage-collection/#foreground-deletion",
    seconds=2,
)
def test_gc_foreground(namespace, observed):
    """An owner deleted in the foreground MUST stay until its blocking dependents are gone, and then go.

    A dependent with a second, living owner survives. Objects that own each other in a ring all go.
    """

    def create(name, *owners, **metadata):
        return namespace.create({"kind": KIND, "metadata": {"name": name, **owned_by(*owners), **metadata}})

    def delete(name):
        namespace.api.request(
            "DELETE", namespace.path(KIND, name), params={"propagationPolicy": "Foreground"}
        ).require()

    def owners_of(thing):
        return [owner["name"] for owner in dig(thing, "metadata.ownerReferences", [])]

    owner, living = create("owner"), create("living")
    create("plain", owner)
    create("shared", owner, living)
    first = create(RING[0])
    namespace.patch(KIND, RING[0], {"metadata": owned_by(create(RING[2], create(RING[1], first)))})
    create("held", owner, finalizers=["kubematrix.test/held"])
    try:
        delete("owner")
        namespace.wait_gone(KIND, "plain", seconds=SECONDS)
        namespace.wait(
            KIND, "held", lambda one: dig(one, "metadata.deletionTimestamp"), "to be marked", seconds=SECONDS
        )
        namespace.wait(
            KIND, "shared", lambda one: owners_of(one) == ["living"], "to keep only its living owner", seconds=SECONDS
        )
        # The ring's end is also later work of the collector's, after which the owner must still be there.
        delete(RING[0])
        for name in RING:
            namespace.wait_gone(KIND, name, seconds=SECONDS)
        waiting = namespace.find(KIND, "owner")
        assert dig(waiting, "metadata.finalizers") == ["foregroundDeletion"], (
            f"the owner should wait for its dependent that a finalizer holds, but is {waiting or 'gone'}"
        )
    finally:
        namespace.try_patch(KIND, "held", {"metadata": {"finalizers": None}})
    for name in ("held", "owner"):
        namespace.wait_gone(KIND, name, seconds=SECONDS)
    for name in ("shared", "living"):
        found = namespace.find(KIND, name)
        assert found and not dig(found, "metadata.deletionTimestamp"), f"{name} should stay, but is {found or 'gone'}"
    return observed.present()
