import re

import pytest

from kubematrix.testing import ObjectsWith

from ..samples import definition
from ..tables import row
from .custom import Samples

TEXT = {"type": "string", "maxLength": 40}
TEXTS = {"type": "array", "maxItems": 5, "items": TEXT}
DOCS = "https://kubernetes.io/docs/reference/using-api/cel/"


def cel(id, default, what, rule, schema, good, bad, **marker):
    must = f"A CRD's validation rule MUST {what}."
    return row(id, must, default, rule, schema, good, bad, needs="cluster-changes", docs=DOCS, seconds=3, **marker)


ROWS = [
    cel(
        "api/crd-validation-rules",
        "1.25",
        "refuse an object that breaks it",
        "self.startsWith('a')",
        TEXT,
        "ab",
        "ba",
        gate="CustomResourceValidationExpressions",
        alpha="1.23",
        stable="1.29",
        affects=ObjectsWith(
            "spec.versions[].schema.openAPIV3Schema",
            '.*"x-kubernetes-validations".*',
            kind="CustomResourceDefinition",
        ),
        harm="differs",
        remedy="Check the stored objects against the rules: once the CRD is applied again, they bind.",
    ),
    cel(
        "api/cel-quantity",
        "1.29",
        "compare quantities",
        "quantity(self).isLessThan(quantity('1Gi'))",
        TEXT,
        "500Mi",
        "2Gi",
    ),
    cel("api/cel-sets", "1.30", "compare sets", "sets.contains(['a', 'b'], self)", TEXTS, ["a"], ["c"]),
    cel(
        "api/cel-formats",
        "1.32",
        "check named formats",
        "!format.dns1123Label().validate(self).hasValue()",
        TEXT,
        "a-b",
        "A_b",
    ),
    cel(
        "api/cel-reserved-field-names",
        "1.32",
        "read a field whose name is a reserved word",
        "self.namespace == 'a'",
        {"type": "object", "properties": {"namespace": TEXT}},
        {"namespace": "a"},
        {"namespace": "b"},
    ),
    cel(
        "api/cel-two-variables",
        "1.33",
        "range over keys and values together",
        "self.all(k, v, k != v)",
        {"type": "object", "maxProperties": 5, "additionalProperties": TEXT},
        {"a": "b"},
        {"a": "a"},
    ),
    cel("api/cel-semver", "1.34", "know semantic versions", "isSemver(self)", TEXT, "1.2.3", "one"),
    cel("api/cel-list-includes", "1.38", "look for a value in a list", "self.includes('b')", TEXTS, ["a", "b"], ["a"]),
]


@pytest.mark.parametrize(("rule", "schema", "good", "bad"), ROWS)
def test_cel_rule(cluster, namespace, observed, rule, schema, good, bad):
    """A library can be used in new rules one minor after its code arrives, so that a rollback still reads them."""
    samples = Samples(
        cluster, namespace, schema | {"x-kubernetes-validations": [{"rule": rule, "message": "our rule"}]}
    )
    if samples.reply.status == 422 and re.search("compilation failed", samples.reply.message):
        return observed.absent("the rule doesn't compile")
    stored = samples.reply.require()["spec"]["versions"][0]["schema"]["openAPIV3Schema"]["properties"]["value"]
    samples.try_create("good", good).require()
    reply = samples.try_create("bad", bad)
    if reply.ok and "x-kubernetes-validations" not in stored:
        return observed.absent("the rule is dropped, and the bad object stored")
    assert reply.refused("value", "our rule"), reply
    observed.affected(samples.definition, control=definition(schema)(namespace, "control"))
    return observed.present()
