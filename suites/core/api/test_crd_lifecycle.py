import pytest

from kubematrix.testing import dig, has_condition

from ..verbs import CONDITIONS, take_the_verbs
from ..watching import watching
from .definitions import SECONDS, TEXT, Definition, manifest, version

VERSIONS = [version("v1", {"colour": TEXT})]


@pytest.mark.behaviour(
    "core/crd-lifecycle",
    needs="cluster-changes",
    uses=("custom-resources", "watches"),
    docs="https://kubernetes.io/docs/tasks/extend-kubernetes/custom-resources/custom-resource-definitions/",
    seconds=8,
)
def test_crd_lifecycle(cluster, namespace, observed):
    """Definitions MUST take the verbs and become Established, and their objects be served and watched until they go."""
    samples = Definition(cluster, namespace, "lifecycle", VERSIONS, scope="Namespaced")
    before = cluster.api.get(samples.path())
    assert before.status == 404, f"the path should give 404 before its definition is made, but: {before}"
    stored = samples.create()
    accepted = dig(stored, "status.acceptedNames")
    assert has_condition(stored, "NamesAccepted") and accepted == stored["spec"]["names"], (
        f"the definition's names should be accepted, but its status is {stored['status']}"
    )

    began = cluster.api.get(samples.path()).require()["metadata"]["resourceVersion"]
    with watching(cluster.api, samples.path(), resourceVersion=began) as watch:
        samples.add("a", colour="red")
        samples.add("b", colour="green")
        samples.patch("a", {"colour": "blue"})
        for name in "ab":
            cluster.api.request("DELETE", samples.path(name=name)).require()
        events = watch.through("DELETED", "b")
    seen = ", ".join(f"{one['type']} {dig(one, 'object.metadata.name')} {dig(one, 'object.colour')}" for one in events)
    wanted = "ADDED a red, ADDED b green, MODIFIED a blue, DELETED a blue, DELETED b green"
    assert seen == wanted, f"a watch on the custom objects should see [{wanted}], but saw [{seen}]"

    samples.delete()
    cluster.until(
        "the path to give 404 after its definition is deleted",
        lambda: cluster.api.get(samples.path()),
        lambda reply: reply.status == 404,
        seconds=SECONDS,
    )

    take_the_verbs(
        cluster,
        namespace,
        lambda name: manifest(f"{name}.kubematrix.test", VERSIONS),
        change={"spec": {"names": {"categories": ["kubematrix"]}}},
        statuses=CONDITIONS,
    )
    return observed.present()
