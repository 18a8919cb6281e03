import pytest

from kubematrix.testing import ObjectsWith

from ..samples import definition, send

# In a schema's JSON: a rule with duration() of a literal that Go can't parse.
_QUOTE = r"""(?:'|\\")"""
_DURATION = r"[-+]?(?:0|(?:(?:\d+\.?\d*|\.\d+)(?:ns|us|µs|μs|ms|s|m|h))+)"
MALFORMED = rf""".*"rule":"(?:[^"\\]|\\.)*duration\({_QUOTE}(?!{_DURATION}{_QUOTE})[^'"\\]*{_QUOTE}\).*"""


@pytest.mark.behaviour(
    "api/cel-literals-checked",
    default="1.30",
    needs="cluster-changes",
    docs="https://kubernetes.io/docs/reference/using-api/cel/",
    breaking=True,
    affects=ObjectsWith("spec.versions[].schema.openAPIV3Schema", MALFORMED, kind="CustomResourceDefinition"),
    remedy="Correct the literal in duration() or timestamp(). Stored rules stay, until they are changed.",
    seconds=1,
)
def test_cel_literals_checked(namespace, observed):
    """A new CRD MUST be refused if a rule has a malformed literal in duration() or timestamp()."""

    def attempt(call):
        rules = [{"rule": f"self > 0 || {call} == {call}"}]
        return send(namespace, definition({"type": "integer", "x-kubernetes-validations": rules}), "own")

    (control, good), (subject, bad) = attempt("duration('1h30m')"), attempt("duration('1x')")
    good.require()
    attempt("timestamp('2026-01-01T00:00:00Z')")[1].require()
    replies = [bad, attempt("timestamp('yesterday')")[1]]
    if all(reply.ok for reply in replies):
        return observed.absent("both are accepted")
    assert all(reply.refused("spec", "compilation failed") for reply in replies), replies
    observed.affected(subject, control=control)
    return observed.present()
