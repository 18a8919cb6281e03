import time

import pytest

from kubematrix.testing import KnownBug

from .checks import pull
from .workloads import template


@pytest.mark.behaviour(
    "regressions/apply-empty-map",
    default="1.18",
    seconds=3,
    docs=pull(125317),
    known=KnownBug(
        versions="1.18..1.30",
        symptom="with an empty map was written again",
        reason="Applying an unchanged object with an empty map writes it again, which wakes every watcher.",
        link=pull(125317),
        measured="1.18.2, 1.18.4, 1.18.8, 1.20.1, 1.20.3, 1.21.0, 1.21.2, 1.22.4, 1.23.5, 1.23.6, 1.24.3, 1.25.3, "
        "1.29.4, 1.30.3",
    ),
)
def test_apply_empty_map(namespace, observed):
    """Applying an unchanged object that holds an empty map MUST NOT write it again."""

    def apply(name, **metadata):
        pod = template(namespace, name)
        pod["metadata"] |= metadata
        applied = namespace.try_apply({"kind": "PodTemplate", "metadata": {"name": name}, "template": pod})
        return applied.require()["metadata"]["resourceVersion"]

    rounds = []
    for pause in (0, 1.1, 1.1):  # what changes is a manager's time, which is in whole seconds
        time.sleep(pause)
        rounds.append((apply("control"), apply("empty", annotations={})))
    (control, empty), (control_again, empty_again) = rounds[1:]
    if control != control_again:
        return observed.absent("every apply is written, even without an empty map")
    assert empty == empty_again, "the object with an empty map was written again"
    return observed.present()
