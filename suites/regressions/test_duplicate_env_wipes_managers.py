import pytest

from kubematrix.testing import KnownBug, dig

from .checks import pull
from .workloads import template


@pytest.mark.behaviour(
    "regressions/duplicate-env-wipes-managers",
    docs=pull(121575),
    known=KnownBug(
        versions="1.17.7..1.17.17, 1.18.4..1.28",
        symptom="field managers were wiped",
        reason="An update with two items of one key in a list wipes managedFields.",
        link=pull(121575),
        measured="1.18.4, 1.18.8, 1.20.1, 1.20.3, 1.21.0, 1.21.2, 1.22.4, 1.23.5, 1.23.6, 1.24.3, 1.25.3",
    ),
)
def test_duplicate_env_wipes_managers(namespace, observed):
    """An update that repeats an environment variable MUST NOT wipe the object's field managers."""
    variable = {"name": "MODE", "value": "fast"}
    namespace.try_apply(
        {
            "kind": "PodTemplate",
            "metadata": {"name": "twice"},
            "template": template(namespace, "twice", container={"env": [variable]}),
        },
        manager="first",
    ).require()
    repeat = [{"op": "add", "path": "/template/spec/containers/0/env/-", "value": variable}]
    updated = namespace.patch("PodTemplate", "twice", repeat, style="json")
    assert dig(updated, "template.spec.containers[0].env") == [variable, variable]
    managers = [entry["manager"] for entry in dig(updated, "metadata.managedFields", [])]
    assert managers, "the field managers were wiped"
    assert "first" in managers
    observed.present()
