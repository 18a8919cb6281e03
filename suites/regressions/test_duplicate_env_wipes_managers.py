import pytest

from kubematrix.testing import dig

from .checks import pull
from .workloads import template


@pytest.mark.behaviour("regressions/duplicate-env-wipes-managers", docs=pull(121575))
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
