"""Failures as sentences. The asserts here really fail, so the reasons are pytest's own."""

import json
from types import SimpleNamespace

import pytest

from kubematrix.client.waiting import poll
from kubematrix.model.results import Evidence
from kubematrix.model.verdict import judge
from kubematrix.report.explanation import brief, explain
from tests.report.samples import cell


class Reply(SimpleNamespace):
    def __repr__(self):
        return "POST /pods -> 403"


REPLY, PHASE, NAMES = Reply(status=403, ok=False), "a == b", ["web"]
SENTENCES = {}


def reads(sentence):
    return lambda function: SENTENCES.setdefault(sentence, function)


@reads("Expected 201 as status, but saw 403.")
def _():
    assert REPLY.status == 201


@reads("Expected one of 200, 201 as status, but saw 403.")
def _():
    assert REPLY.status in (200, 201)


@reads("Expected 'Running', but saw 'a == b' (its phase).")
def _():
    assert PHASE == "Running", "its phase"


@reads("Expected at least 2 as the count, but saw 1.")
def _():
    assert len(NAMES) >= 2


@reads("Expected less than 300 as status, but saw 403.")
def _():
    assert 200 <= REPLY.status < 300


@reads("Expected to find 'db', but saw only ['web'].")
def _():
    assert "db" in NAMES


@reads("Expected no 'web', but saw it in ['web'].")
def _():
    assert "web" not in NAMES


@reads("Expected nothing, but saw ['web'].")
def _():
    assert not NAMES


@reads("Expected this to be ok, but it was not so: POST /pods -> 403.")
def _():
    assert REPLY.ok


@reads("Expected the behaviour to be present, but saw this: a pod is left over.")
def _():
    assert not NAMES, "a pod is left over"


@reads("The pod should be refused, but it was admitted.")
def _():
    assert REPLY.status == 422, "the pod should be refused, but it was admitted"


@reads("Expected the pod to run within 0 s, but last saw this: 'Pending'.")
def _():
    poll("the pod to run", lambda: "Pending", lambda _: False, seconds=0)


@reads("Expected a mount within 0 s, but saw no sign of it.")
def _():
    poll("a mount", str, seconds=0, describe=str)


@reads('Expected it to bind within 0 s, but last saw the Claim data with the status {"phase": "Pending"}.')
def _():
    claim = {"kind": "Claim", "metadata": {"name": "data"}, "spec": {}, "status": {"phase": "Pending"}}
    poll("it to bind", lambda: claim, lambda _: False, seconds=0, describe=json.dumps)


@pytest.mark.parametrize("sentence", SENTENCES)
def test_a_failure_says_what_was_expected_and_what_was_seen(sentence):
    with pytest.raises(AssertionError) as failure:
        SENTENCES[sentence]()
    assert explain(cell("a/x", "1.34.3", "fail", reason=str(failure.value))) == sentence


def test_the_other_side_is_told_with_how_it_was_seen_and_with_the_hint():
    reason = f"{judge('present', 'absent')[1]}. The cluster's metrics show the feature gate X off"
    result = cell("a/x", "1.34.3", "fail", reason=reason)
    result.evidence = [Evidence(kind="note", title="observed absent: the field is dropped")]
    assert explain(result) == (
        "Expected the behaviour to be present, but it was absent: the field is dropped. "
        "The cluster's metrics show the feature gate X off."
    )


def test_only_a_list_shortens_a_sentence():
    result = cell("a/x", "1.34.3", "fail", reason="word " * 200 + "end")
    assert explain(result).endswith("word end.")
    assert brief(result).endswith(" word …")
