import re

import pytest

from kubematrix.testing import dig

from ..api import definitions

PRESERVING = {"type": "object", "x-kubernetes-preserve-unknown-fields": True}
TEXTS = {"": "Measures a level.", "spec": "What to measure.", "size": "How wide it is.", "dial": "Its face."}
TEXTS["unit"] = "What one mark stands for."


def described(field, kind, **more):
    return {"type": kind, "description": TEXTS[field], **more}


FIELDS = {
    "size": described("size", "integer"),
    "dial": described("dial", "object", properties={"unit": described("unit", "string")}),
    "extras": PRESERVING | {"properties": {"known": {"type": "string"}}},
}
SPEC = described("spec", "object", required=["size"], properties=FIELDS)
SCHEMAS = {
    "Bag": PRESERVING,
    "Tray": PRESERVING | {"properties": {"spec": SPEC}},
    "Gauge": described("", "object", properties={"spec": SPEC}),
}
ACCEPTED = {
    "Bag": ("stray", {"stray": "kept"}),
    "Tray": ("stray", {"spec": {"size": 3}, "stray": "kept"}),
    "Gauge": ("spec.extras.stray", {"spec": {"size": 3, "extras": {"stray": "kept"}}}),
}
"""For each kind: where it preserves an unknown field, and an object that has one there."""
REFUSED = {
    r'unknown field "(spec\.)?stray"': {"spec": {"size": 3, "stray": "lost"}},
    r'missing required field "size"|spec\.size: Required value': {"spec": {"dial": {"unit": "bar"}}},
}
"""Gauges, by the words of their refusal. Until 1.25 those are kubectl's, and then the server's."""
EXPLAINED = {"": ["", "spec"], ".spec": ["spec", "size", "dial"], ".spec.dial.unit": ["unit"]}


def definition(group, kind):
    version = {"name": "v1", "served": True, "storage": True, "schema": {"openAPIV3Schema": SCHEMAS[kind]}}
    return definitions.manifest(group, [version], kind=kind)


@pytest.mark.behaviour(
    "core/kubectl-custom-resources",
    needs=["binaries", "cluster-changes"],
    uses=("kubectl", "custom-resources"),
    docs="https://kubernetes.io/docs/tasks/extend-kubernetes/custom-resources/custom-resource-definitions/",
    seconds=10,
)
def test_kubectl_custom_resources(cluster, namespace, kubectl, observed):
    """kubectl's create and apply MUST refuse a custom object with an unknown field, or without a required one.

    explain prints the schema's descriptions, nested ones too. The unknown field is kept where the schema preserves such
    fields: at the root, in a nested object, or in a schema without properties.
    """
    group = f"{namespace.name}.kubematrix.test"
    version = f"{group}/v1"
    for kind in SCHEMAS:
        cluster.create(definition(group, kind))
    cluster.until(
        "the kinds to be served", lambda: all(cluster.serves(f"{version}/{kind}") for kind in SCHEMAS), judged=False
    )

    # This comes first, as it also waits for the schema by which an old kubectl validates.
    for path, fields in EXPLAINED.items():
        texts = [TEXTS[field] for field in fields]
        cluster.until(
            f"kubectl explain gauges{path} to print {texts}",
            lambda path=path: kubectl("explain", f"gauges{path}", f"--api-version={version}", status=None),
            lambda output, texts=texts: output.ok and all(text in output.stdout for text in texts),
            seconds=60,
        )

    def manifest(kind, name, content):
        return {"apiVersion": version, "kind": kind, "metadata": {"name": name}, **content}

    for verb in ("create", "apply"):
        for words, content in REFUSED.items():
            output = kubectl(verb, objects=[manifest("Gauge", "wrong", content)], status=None)
            assert not output.ok and re.search(words, output.stderr), (
                f"kubectl {verb} should refuse {content} with {words}, but: {output}"
            )
            assert not cluster.find(f"{version}/Gauge", "wrong"), f"kubectl {verb} stored {content}, which it refused"
        kubectl(verb, objects=[manifest(kind, verb, content) for kind, (_, content) in ACCEPTED.items()])
        for kind, (path, _) in ACCEPTED.items():
            stored = cluster.get(f"{version}/{kind}", verb)
            assert dig(stored, path) == "kept", f"after kubectl {verb}, the {kind} should keep {path}, but is {stored}"
    return observed.present()
