import pytest
from hypothesis import given
from hypothesis import strategies as st

from kubematrix.catalogue.bundled import bundled_declarations
from kubematrix.catalogue.known_files import read_known
from kubematrix.model.errors import InputError
from kubematrix.model.known import KnownFailure, excuse, stale, within
from kubematrix.model.results import Result
from kubematrix.model.versions import Version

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


POINTS = st.tuples(st.integers(8, 11), st.integers(8, 11))  # either side of 10, where text sorts otherwise


@given(st.lists(POINTS, min_size=2, max_size=2).map(sorted), POINTS)
def test_a_span_holds_the_releases_between_its_ends(ends, point):
    (low, high), release = ends, Version(1, *point)
    first, last = Version(1, *low), Version(1, *high)
    assert within(f"{first}..{last}", release) == (low <= point <= high)
    assert within(f"{first.line}..{last.line}", release) == (low[0] <= point[0] <= high[0])
    assert (within(f"{first}..", release), within(f"..{last}", release)) == (low <= point, point <= high)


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
        (FILE + "  symptom: #42 is stuck\n", "the symptom is empty"),
        (FILE.replace("  reason", "\treason"), r"known.yaml:3 is not valid YAML.*\\treason"),
        (FILE.replace("1.30", "supported"), r"A\.\.B, \.\.B, A\.\. or all"),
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


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16-le", "utf-32"])
def test_another_encoding_is_named(tmp_path, encoding):
    (tmp_path / "known.yaml").write_text(FILE if encoding == "cp1252" else FILE.replace("é", "e"), encoding=encoding)
    with pytest.raises(InputError, match="Save it as UTF-8"):
        read_known(tmp_path / "known.yaml")


def test_every_bundled_entry_names_a_symptom_and_a_link():
    entries = [entry for declared in bundled_declarations() for entry in declared.known]
    assert entries
    assert [entry.source for entry in entries if not (entry.symptom and entry.link)] == []
