import pytest

KINDS = ("ConfigMap", "Secret")
# Both are base64, so they suit either kind.
FIRST, SECOND, THIRD = "Zmlyc3Q=", "c2Vjb25k", "dGhpcmQ="
REFUSED = {
    "a changed key": ({"data": {"key": THIRD}}, "data"),
    "a new key": ({"data": {"more": THIRD}}, "data"),
    "a removed key": ({"data": {"key": None}}, "data"),
    "a cleared flag": ({"immutable": False}, "immutable"),
    "a removed flag": ({"immutable": None}, "immutable"),
}


@pytest.mark.behaviour(
    "core/immutable-config",
    gate="ImmutableEphemeralVolumes",
    alpha="1.18",
    default="1.19",
    stable="1.21",
    docs="https://kubernetes.io/docs/concepts/configuration/configmap/#configmap-immutable",
)
def test_immutable_config(namespace, observed):
    """A ConfigMap or a Secret that is marked immutable MUST refuse other data and the mark's removal.

    Its data could be changed before. It still takes a label, and can be deleted.
    """
    marked = []
    for kind in KINDS:
        namespace.create({"kind": kind, "metadata": {"name": "frozen"}, "data": {"key": FIRST}})
        edited = namespace.try_patch(kind, "frozen", {"data": {"key": SECOND}})
        assert edited.body.get("data") == {"key": SECOND}, f"an unmarked {kind} should take new data, but got {edited}"
        marked.append(namespace.try_patch(kind, "frozen", {"immutable": True}))
    if all(reply.dropped("immutable") for reply in marked):
        return observed.absent("the mark is dropped")

    for kind in KINDS:
        for what, (change, field) in REFUSED.items():
            reply = namespace.try_patch(kind, "frozen", change)
            assert reply.refused(field, "immutable"), f"an immutable {kind} should refuse {what}, but got {reply}"
        labelled = namespace.patch(kind, "frozen", {"metadata": {"labels": {"tier": "web"}}})
        seen = labelled["metadata"].get("labels", {}).get("tier"), labelled["data"], labelled.get("immutable")
        assert seen == ("web", {"key": SECOND}, True), f"an immutable {kind} should take only the label: {labelled}"
        namespace.delete(kind, "frozen")
        assert not namespace.find(kind, "frozen"), f"an immutable {kind} should be gone once deleted, but is there"
    return observed.present()
