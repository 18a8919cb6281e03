import pytest

from .checks import pull
from .workloads import template


@pytest.mark.behaviour("regressions/delete-resource-version", docs=pull(113369))
def test_delete_resource_version(namespace, observed):
    """The reply to a deletion MUST carry the same resourceVersion as the watch event of that deletion."""
    created = namespace.create(
        {"kind": "PodTemplate", "metadata": {"name": "brief"}, "template": template(namespace, "brief")}
    )
    replied = namespace.delete("PodTemplate", "brief")["metadata"]["resourceVersion"]
    since = {"resourceVersion": created["metadata"]["resourceVersion"]}
    event = next(namespace.api.watch(namespace.path("PodTemplate"), params=since), {})
    assert event.get("type") == "DELETED", event
    watched = event["object"]["metadata"]["resourceVersion"]
    assert replied == watched, f"the reply has the resourceVersion {replied}, and the event {watched}"
    observed.present()
