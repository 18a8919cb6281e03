import pytest


@pytest.mark.behaviour(
    "node/container-event-messages",
    default="1.35",
    needs="node",
    follows="node",
    breaking=True,
    remedy="Match an event's reason and involvedObject.fieldPath in alerts, and not its message.",
    seconds=4,
)
def test_container_event_messages(namespace, observed):
    """The event Started MUST name its container only in its field path."""
    namespace.create(namespace.pod("a", "true"))
    namespace.wait_ended("a")
    (event,) = namespace.until(
        "the event", lambda: [one for one in namespace.events("a") if one["reason"] == "Started"], judged=False
    )
    assert event["involvedObject"]["fieldPath"] == "spec.containers{main}"
    if event["message"] == "Started container main":
        return observed.absent(event["message"])
    assert event["message"] == "Container started"
    return observed.present()
