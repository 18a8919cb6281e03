import re

import pytest


@pytest.mark.behaviour(
    "kubectl/describe-many-omits-events",
    default="1.36",
    needs="binaries",
    breaking=True,
    remedy="Pass --show-events in scripts that collect them.",
)
def test_describe_many_omits_events(namespace, observed, kubectl):
    """`kubectl describe` of several objects MUST leave their events out, unless it is asked for them."""
    for name in "ab":
        uid = namespace.create("configmap.yaml", name=name, data={})["metadata"]["uid"]
        about = {"apiVersion": "v1", "kind": "ConfigMap", "namespace": namespace.name, "name": name, "uid": uid}
        event = {"apiVersion": "v1", "kind": "Event", "metadata": {"name": name}, "involvedObject": about}
        namespace.create(event | {"message": f"news-of-{name}"})

    def shown(*words):
        output = kubectl("describe", *words)
        assert output.ok and re.search(r"^Name:\s+a$", output.stdout, re.MULTILINE), output
        return re.findall(r"news-of-(\w)", output.stdout)

    assert shown("configmap", "a") == ["a"]
    if (of_all := shown("configmaps")) == ["a", "b"]:
        return observed.absent("each object's events are shown")
    assert (of_all, shown("configmaps", "--show-events")) == ([], ["a", "b"])
    return observed.present()
