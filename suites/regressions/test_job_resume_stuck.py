import time

import pytest

from kubematrix.testing import KnownBug, condition, dig

from .checks import comes_true, pull
from .workloads import job


@pytest.mark.behaviour(
    "regressions/job-resume-stuck",
    gate="SuspendJob",
    alpha="1.21",
    default="1.22",
    stable="1.24",
    needs=["controllers"],
    seconds=5,
    docs=pull(134769),
    known=KnownBug(
        versions="1.32.0..1.32.9, 1.33.0..1.33.5, 1.34.0..1.34.1",
        symptom="resumed Job is still Suspended",
        reason="Validation refuses the new start time of a resumed Job, so its status stops changing.",
        link=pull(134769),
        measured="1.32.2, 1.34.0",
    ),
)
def test_job_resume_stuck(namespace, observed):
    """A Job that was started and then suspended MUST report Suspended=False once it is resumed."""

    def suspended(found):
        return condition(found, "Suspended").get("status")

    if namespace.try_create(job(namespace, "control", suspend=True)).dropped("spec.suspend"):
        return observed.absent("spec.suspend was dropped")
    namespace.create(job(namespace, "started"))
    namespace.wait("Job", "started", lambda found: dig(found, "status.startTime"), "to start")
    namespace.patch("Job", "started", {"spec": {"suspend": True}})
    for name in ("started", "control"):
        namespace.wait("Job", name, lambda found: suspended(found) == "True", "to be suspended")
    time.sleep(1.2)  # the new start time must differ from the old one, and both are in whole seconds

    for name in ("started", "control"):
        namespace.patch("Job", name, {"spec": {"suspend": False}})
    namespace.wait("Job", "control", lambda found: suspended(found) == "False", "to be resumed")
    resumed = comes_true(
        namespace,
        "the started Job to be resumed",
        lambda: namespace.get("Job", "started"),
        lambda found: suspended(found) == "False",
    )
    assert resumed, "the resumed Job is still Suspended, unlike one that had never started"
    return observed.present()
