import pytest

from kubematrix.testing import dig

from .default_classes import make_default, no_default, wait_default
from .volumes import CLAIM, claim_of, wait_event


@pytest.mark.behaviour(
    "storage/retroactive-default-class",
    gate="RetroactiveDefaultStorageClass",
    alpha="1.25",
    default="1.26",
    stable="1.28",
    needs=["controllers", "flags", "cluster-changes"],
    alone=True,
    breaking=True,
    remedy='Give a claim that waits for a static volume storageClassName: "", or it gets the next default class.',
    docs="https://kep.k8s.io/3333",
    seconds=2,
)
def test_retroactive_default_class(cluster, namespace, observed):
    """A pending claim with no class MUST get the class that later becomes the default, unless its class is "".

    The claims are labelled, so that the controller looks at them before its next round.
    """

    def let_controller_catch_up(name):
        namespace.create(claim_of(namespace, name, None))
        wait_event(namespace, name, "ExternalProvisioning")

    early = {"unset": None, "empty": ""}
    with no_default(cluster, namespace):
        for name, storage_class in early.items():  # the selector keeps them from the volumes of others
            namespace.create(
                claim_of(namespace, name, storage_class, selector={"matchLabels": {"for": namespace.name}})
            )
        make_default(cluster, namespace.name)
        wait_default(namespace, namespace.name)
        let_controller_catch_up("later")
        for name in early:
            namespace.patch(CLAIM, name, {"metadata": {"labels": {"touched": "true"}}})
        let_controller_catch_up("last")
        classes = {name: dig(namespace.get(CLAIM, name), "spec.storageClassName") for name in early}
    if classes == early:
        return observed.absent("only claims made afterwards get the class")
    assert classes == {"unset": namespace.name, "empty": ""}
    return observed.present()
