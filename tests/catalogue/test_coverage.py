from kubematrix.catalogue.coverage import Release, changes, contradictions, status_of
from kubematrix.model.affects import Flags, Gates
from kubematrix.model.behaviours import Behaviour, Timeline
from kubematrix.model.versions import Version

OLD = Release(
    Version(1, 30, 1), {"Flips": False, "Goes": True, "Hidden": False}, True, {"a/v1 A"}, {"kubelet --a", "kubelet --b"}
)
NEW = Release(
    Version(1, 31, 1), {"Flips": True, "Hidden": True, "New": True, "Alpha": False}, True, set(), {"kubelet --b"}
)


def row(default, *affects, **timeline):
    return Behaviour(id="a/b", timeline=Timeline(default=default, **timeline), affects=affects)


def test_each_change_is_covered_unobservable_or_missing():
    rows = [
        row("1.31", gate="Flips", alpha="1.30"),
        row("1.31", Flags("kubelet", ("a",))),
        row("1.32", Gates(("Goes",))),
    ]
    assert {one.name: status_of(one, NEW.version, rows, {"Hidden": "why"})[0] for one in changes(OLD, NEW)} == {
        "Flips": "covered",
        "Hidden": "unobservable",
        "New": "missing",
        "Goes": "missing",
        "a/v1 A": "missing",
        "kubelet --a": "covered",
    }
    assert [*contradictions(OLD, rows), *contradictions(NEW, rows)] == []


def test_a_timeline_or_a_rule_that_the_release_denies_is_named():
    rows = [
        row("1.32", gate="Flips", alpha="1.30"),
        row("1.30", gate="Alpha"),
        row("1.31", Flags("kubelet", ("a", "b"))),
    ]
    assert list(contradictions(NEW, rows)) == [
        "a/b is alpha on 1.31.1, where Flips is on by default",
        "a/b is default on 1.31.1, where Alpha is off by default",
        "a/b names as removed what 1.31.1 has: kubelet --b",
    ]
