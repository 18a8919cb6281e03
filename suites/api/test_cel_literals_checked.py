import re

import pytest

from ..samples import definition, send


@pytest.mark.behaviour(
    "api/cel-literals-checked",
    gate="CustomResourceValidationExpressions",
    alpha="1.23",
    default="1.25",
    stable="1.29",
    needs="cluster-changes",
    docs="https://kubernetes.io/docs/reference/using-api/cel/",
    seconds=1,
)
def test_cel_literals_checked(namespace, observed):
    """A new CRD MUST be refused if a rule has a malformed literal in duration() or timestamp().

    From 1.30 the compiler finds it. Before, it was found as constants were folded, so only the message differs.
    """

    def attempt(call):
        rules = [{"rule": f"self > 0 || {call} == {call}"}]
        return send(namespace, definition({"type": "integer", "x-kubernetes-validations": rules}), "own")[1]

    for call in ("duration('1h30m')", "timestamp('2026-01-01T00:00:00Z')"):
        attempt(call).require()
    replies = [attempt("duration('1x')"), attempt("timestamp('yesterday')")]
    if all(reply.ok and "x-kubernetes-validations" not in str(reply.body["spec"]) for reply in replies):
        return observed.absent("the rules are dropped")
    for reply in replies:
        assert reply.status == 422 and re.search("compilation failed|program instantiation failed", reply.message), (
            reply
        )
    return observed.present()
