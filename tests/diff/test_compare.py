import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kubematrix.diff import views
from kubematrix.diff.compare import compare
from kubematrix.diff.document import document
from kubematrix.diff.model import HIDDEN, Diff, Gap, Seen, Side
from kubematrix.diff.outline import Outline
from tests.diff.samples import side

NAMES = st.sampled_from(["a", "b", "c d"])
FACTS = st.dictionaries(NAMES, st.dictionaries(NAMES, st.sampled_from(["x", "y", "x, y"])))
SIDES = st.builds(side, st.just("1.34.3"), flags=FACTS, fields=FACTS, rbac=FACTS, gates=FACTS)


@given(SIDES)
def test_a_side_against_itself_is_empty(one):
    assert Outline(compare(one, one)).diff.changes == []


@given(SIDES, SIDES)
def test_the_way_back_is_the_mirror_image(one, other):
    forth = {(c.topic, c.subject, c.aspect, c.before, c.after) for c in compare(one, other).changes}
    assert forth == {(c.topic, c.subject, c.aspect, c.after, c.before) for c in compare(other, one).changes}
    assert any(topic == "flags" for topic, *_ in forth) == (
        one.snapshot.facts["flags"] != other.snapshot.facts["flags"]
    )


@given(SIDES, SIDES)
def test_a_stored_diff_gives_the_same_diff_again(one, other):
    diff = compare(one, other)
    stored = msgspec.json.decode(views.as_json(diff), type=Diff)
    assert compare(stored.before, stored.after) == stored == diff


@pytest.mark.parametrize(
    ("topic", "before", "after", "breaking"),
    [
        ("fields", "string", None, True),
        ("fields", "string", "int32", True),
        ("fields", "string", "string, required", True),
        ("fields", None, "string, required", True),
        ("fields", None, "string", False),
        ("fields", "list of Handler", "list of LifecycleHandler", False),
        ("fields", "string, required", "string, deprecated", False),
        ("values", "A, B", "A, C", True),
        ("values", "A", "A, B", False),
        ("defaults", "1", "2", True),
        ("rbac", "get, list", "get", True),
        ("rbac", "get", "get, list", False),
        ("resources", "get", "get, watch", False),
        ("deprecations", None, "going away", False),
    ],
)
def test_what_can_break_users(topic, before, after, breaking):
    sides = [side("1.34.3", **{topic: {"S": {"a": value} if value else {}}}) for value in (before, after)]
    assert [change.breaking for change in compare(*sides).changes] == [breaking]


def test_what_a_side_could_not_see_is_a_gap_and_no_change():
    old = side("1.34.3", resources={"a/v1 x": {}, "b/v1 y": {}}, rbac={"ClusterRole view": {}})
    gaps = [Gap(topic="resources", prefix="a/v1 ", reason="503"), Gap(topic="rbac", reason="403")]
    diff = compare(old, side("1.34.3-vendor", gaps, without=["rbac"]))
    assert [change.subject for change in diff.changes] == ["b/v1 y"]
    assert "rbac" not in diff.compared
    assert Outline(diff).gaps[1:] == ["a/v1: on 1.34.3-vendor: 503", "Built-in RBAC roles: on 1.34.3-vendor: 403"]


def test_a_gap_hides_no_subject_that_only_begins_like_it():
    old = side("1.34.3", defaults={"v1 Service": {"a": "1"}, "v1 ServiceAccount": {"a": "1"}})
    gaps = [Gap(topic="defaults", prefix="v1 Service", reason="403")]
    new = side("1.34.3", gaps, defaults={"v1 Service": {}, "v1 ServiceAccount": {}})
    assert [change.subject for change in compare(old, new).changes] == ["v1 ServiceAccount"]


def test_one_change_is_told_once():
    old = side("1.33.4", fields={"Pod": {}}, values={"Pod": {}})
    resources = {"a/v1 things": {}, "a/v1 things/status": {}, "v1 pods/resize": {}}
    fields = {"Pod": {"mode": "string"}, "Thing": {"spec": "Spec"}}
    diff = compare(old, side("1.34.3", resources=resources, fields=fields, values={"Pod": {"mode": "A, B"}}))
    assert list(map(Outline.name, diff.changes)) == ["a/v1 things", "v1 pods/resize", "Pod.mode"]


def test_gates_from_help_are_never_compared_with_gates_from_metrics():
    old = side("1.25.3", without=["gates"], listed_gates={"Beta": {"default": "off"}})
    new = side("1.29.4", gates={"Beta": {}, "Stable": {}}, listed_gates={"Beta": {"default": "on"}})
    assert [(change.topic, change.subject) for change in compare(old, new).changes] == [("listed-gates", "Beta")]


def test_behaviours_that_can_break_come_first_and_a_cell_with_no_verdict_is_a_gap():
    absent, present = Seen(outcome="pass", observed="absent"), Seen(outcome="pass", observed="present")
    pairs = {
        "a/arrives": (absent, present),
        "b/fixed": (Seen(outcome="known"), present),
        "c/same": (present, present),
        "d/goes": (present, absent),
        "e/stricter": (absent, Seen(outcome="pass", observed="present", breaking=True)),
        "f/fails": (absent, Seen(outcome="fail", reason="neither")),
        "g/unseen": (present, Seen(outcome="not-run", reason="needs a node")),
    }
    sides = [
        Side(version=version, backend="native", behaviours={id: pair[index] for id, pair in pairs.items()})
        for index, version in enumerate(["1.33.4", "1.34.3"])
    ]
    diff = compare(*sides)
    assert [(change.subject[0], change.breaking) for change in diff.changes] == [
        ("d", True),
        ("f", True),
        ("e", True),
        ("b", False),
        ("a", False),
    ]
    assert diff.gaps[0] == Gap(topic="behaviours", prefix="g/unseen", reason="on 1.34.3: needs a node")
    assert diff.notes == ["f/fails fails on 1.34.3: neither"]


def test_a_clusters_text_cant_steer_the_terminal():
    diff = compare(side("1.34.3"), side("1.34.3", flags={"--a\x1b[2J[bold]": {"default": "\x07\nb"}}))
    assert "+ --a?[2J[bold]  default: ? b\n" in views.as_text(diff)
    assert "--a?[2J[bold]" in views.as_text(diff, colour=True)


@pytest.mark.parametrize("old_looked", [True, False])
def test_a_hidden_flag_is_removed_only_when_the_program_no_longer_takes_it(old_looked):
    looked_for = {"p --gone": HIDDEN, "p --still": HIDDEN} if old_looked else {}
    old = side("1.32.3", flags={"p --hides": {"default": "1"}, **looked_for})
    new = side("1.33.4", flags={"p --hides": HIDDEN, "p --still": HIDDEN})
    old.snapshot.hidden_flags_checked, new.snapshot.hidden_flags_checked = old_looked, True
    diff = compare(old, new)
    assert [(c.kind, c.subject, c.after, c.breaking) for c in diff.changes] == [
        *[("removed", "p --gone", None, True)] * old_looked,
        ("changed", "p --hides", "hidden", False),
    ]
    assert any("only the flags that --help lists" in note for note in diff.notes) != old_looked
    assert old.snapshot.facts["flags"]["p --hides"] == {"default": "1"}


def test_retired_gates_come_last_and_are_counted_apart():
    old = side("1.33.4", gates={"Old": {}}, flags={"kubelet --old": {}}, apis={"batch/v1beta1": {}})
    laid_out = document(compare(old, side("1.34.3")))
    assert laid_out.answer == "3 changes, of which 2 can break users, and 1 only those who set a retired gate"
    assert [note.rpartition(": ")[2] for note in laid_out.sections[1].notes] == [
        "batch/v1beta1",
        "kubelet --old",
        "Old",
    ]
