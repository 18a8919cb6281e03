import pytest

from kubematrix.files import data_file
from kubematrix.model.errors import InputError
from kubematrix.model.known import KnownFailure, excuse, stale, within
from kubematrix.model.results import Result
from kubematrix.model.versions import Version
from kubematrix.plugin.catalogue import bundled_declarations
from kubematrix.plugin.known_files import read_known

ENTRY = KnownFailure(behaviour="a/b", versions=("1.34.0",), reason="A bug.", symptom="stuck", source="k.yaml:1")
FILE = "- behaviour: a/b\n  versions: [1.30, 1.34.0]\n  reason: Ours é\n"


def cell(behaviour="a/b", version="1.34.0", outcome="fail", reason="it is stuck"):
    return Result(
        behaviour=behaviour, version=version, outcome=outcome, expected="present", observed=None, reason=reason
    )


@pytest.mark.parametrize(
    ("result", "outcome"),
    [
        (cell(), "known"),
        (cell(version="1.34.3"), "fail"),
        (cell(reason="it panics"), "fail"),
        (cell(behaviour="a/bc"), "fail"),
        (cell(outcome="error"), "error"),
    ],
)
def test_only_the_listed_failure_is_excused(result, outcome):
    excuse(result, [ENTRY])
    assert result.outcome == outcome


def test_a_listed_cell_that_passes_is_stale():
    assert stale([cell(outcome="pass"), cell(version="1.34.3", outcome="pass")], [ENTRY]) == [
        "stale known failure: k.yaml:1 lists a/b on 1.34.0, where it passes"
    ]


@pytest.mark.parametrize(
    ("span", "inside", "outside"),
    [
        ("1.33", "1.33.9", "1.34.0"),
        ("1.32.2..1.34.0", "1.33.9", "1.34.1"),
        ("1.32..1.33", "1.33.9", "1.31.9"),
        ("..1.20.1", "1.17.2", "1.20.3"),
        ("1.33.4..", "1.40.0", "1.33.3"),
        ("1.33.4", "1.33.4-eks-abc", "1.33.5-eks-abc"),
    ],
)
def test_spans(span, inside, outside):
    assert within(span, Version.parse(inside))
    assert not within(span, Version.parse(outside))


@pytest.mark.parametrize(
    "content",
    [
        FILE.encode(),
        FILE.encode("utf-8-sig"),
        FILE.encode("utf-16"),
        FILE.replace("\n", "\r\n").encode(),
        f"---\n# ours\n{FILE}---\n".encode(),
        FILE.replace("behaviour", "Behavior").replace("[1.30, 1.34.0]", "1.30,1.34.0").encode(),
    ],
)
def test_a_file_as_people_save_it(tmp_path, content):
    (tmp_path / "known.yaml").write_bytes(content)
    (entry,) = read_known(tmp_path / "known.yaml")
    assert (entry.behaviour, entry.versions, entry.reason) == ("a/b", ("1.30", "1.34.0"), "Ours é")


@pytest.mark.parametrize(
    ("content", "says"),
    [
        (FILE.replace("  reason: Ours é\n", ""), "known.yaml:1: the entry has no reason"),
        (FILE + "  symtom: x\n", "Did you mean symptom"),
        (FILE + "  symptom: '('\n", "not a regular expression"),
        (FILE + "  behaviour: c/d\n", "twice"),
        (FILE.replace("1.30", "newest"), "not a Kubernetes version"),
        (FILE.replace("1.30", "'..'"), "needs an end"),
        ("behaviour: a/b\n", "must be a YAML list"),
        ("- [\n", "not valid YAML"),
    ],
)
def test_a_bad_file_names_its_cause(tmp_path, content, says):
    (tmp_path / "known.yaml").write_text(content, encoding="utf-8")
    with pytest.raises(InputError, match=says):
        read_known(tmp_path / "known.yaml")


def test_every_bundled_entry_names_a_behaviour_a_symptom_and_a_link():
    ids = {declared.behaviour.id for declared in bundled_declarations()}
    entries = read_known(data_file("known-failures.yaml"))
    assert entries
    assert [entry.source for entry in entries if not (entry.behaviour in ids and entry.symptom and entry.link)] == []
