import pytest

from kubematrix.testing import dig

from ..tables import NEVER_SEEN


@pytest.mark.behaviour(
    "api/delete-returns-resource-version",
    default="1.38",
    docs="https://kubernetes.io/docs/reference/using-api/api-concepts/#resource-versions",
    unverified=NEVER_SEEN,
    seconds=1,
)
def test_delete_returns_resource_version(namespace, observed):
    """The answer to a deletion MUST carry the resourceVersion at which a watch sees the object go."""
    created = namespace.create({"kind": "ConfigMap", "metadata": {"name": "going"}})["metadata"]["resourceVersion"]
    answer = namespace.try_delete("ConfigMap", "going").require()
    params = {"resourceVersion": created, "fieldSelector": "metadata.name=going"}
    event = next(namespace.api.watch(namespace.path("ConfigMap"), params=params))
    assert event["type"] == "DELETED", event
    if not (version := dig(answer, "metadata.resourceVersion")):
        assert (answer["kind"], answer["status"]) == ("Status", "Success")
        return observed.absent("the Status has no resourceVersion")
    assert version == event["object"]["metadata"]["resourceVersion"] != created
    return observed.present()
