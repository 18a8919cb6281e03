import pytest

from kubematrix.testing import KnownBug

from .checks import pull
from .workloads import template


@pytest.mark.behaviour(
    "regressions/delete-resource-version",
    docs=pull(113369),
    known=KnownBug(
        versions="..1.25",
        symptom="the reply has the resourceVersion \\d+, and the event",
        reason="The reply to a deletion has the resourceVersion of the object's last update.",
        link=pull(113369),
        measured="1.17.2, 1.17.5, 1.18.2, 1.18.4, 1.18.8, 1.20.1, 1.20.3, 1.21.0, 1.21.2, 1.22.4, 1.23.5, 1.23.6, "
        "1.24.3, 1.25.3",
    ),
)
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
