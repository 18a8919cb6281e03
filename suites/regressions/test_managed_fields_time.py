import time

import pytest

from kubematrix.testing import KnownBug

from .checks import pull


@pytest.mark.behaviour(
    "regressions/managed-fields-time",
    docs=pull(110058),
    known=KnownBug(
        versions="1.18.13..1.18.20, 1.19.5..1.24",
        symptom="manager's time stayed as it was",
        reason="A manager's time changes only when its set of fields does.",
        link=pull(110058),
        measured="1.20.1, 1.20.3, 1.21.0, 1.21.2, 1.22.4, 1.23.5, 1.23.6, 1.24.3",
    ),
)
def test_managed_fields_time(namespace, observed):
    """A field manager's time MUST advance when it writes a new value to a field that it owns already."""

    def write(value):
        entries = namespace.patch("ConfigMap", "timed", {"data": {"key": value}})["metadata"]["managedFields"]
        (written,) = [entry["time"] for entry in entries if entry["operation"] == "Update"]
        return written

    # The oldest releases track the managers of an object only once it has been applied.
    namespace.apply("configmap.yaml", name="timed", data={"other": "applied"})
    before = write("old")
    time.sleep(1.1)  # the time is in whole seconds
    after = write("new")
    assert after != before, "the manager's time stayed as it was"
    assert after > before
    observed.present()
