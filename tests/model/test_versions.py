from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kubematrix.model.errors import InputError
from kubematrix.model.versions import Range, Version, kubelet_minors, parse_selectors

minors = st.integers(17, 120)
releases = st.builds(Version, st.just(1), minors, st.integers(0, 40), st.sampled_from(["", "-eks-abc", "+k3s1"]))


@pytest.mark.parametrize(
    ("text", "version"),
    [
        ("1.34", Version(1, 34)),
        (" V1.30 ", Version(1, 30)),
        ("1.33+", Version(1, 33)),
        ("v1.34.0", Version(1, 34, 0)),
        ("v1.33.4-eks-abc", Version(1, 33, 4, "-eks-abc")),
        ("v1.32.2-gke.100", Version(1, 32, 2, "-gke.100")),
        ("v1.31.4+k3s1", Version(1, 31, 4, "+k3s1")),
    ],
)
def test_spellings(text, version):
    assert Version.parse(text) == version


def test_lists_ranges_and_words_mix():
    selectors = parse_selectors(["1.33, v1.34", "1.29 .. 1.31", "1.33", "Supported"])
    assert selectors == [Version(1, 33), Version(1, 34), Range(Version(1, 29), Version(1, 31)), "supported"]


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ("latest", "not a Kubernetes version"),
        ("1.34.0/../x", "not a Kubernetes version"),
        ("", "empty"),
        ("1.3", 'quote it: "1.30"'),
        ("1.16", "1.17 and later"),
        ("2.0", "1.17 and later"),
        ("1.34..1.29", "Write 1.29..1.34"),
        ("1.29..", "both ends"),
    ],
)
def test_bad_versions_name_their_cause(text, says):
    with pytest.raises(InputError, match=says):
        parse_selectors([text])


def test_a_range_within_a_minor_is_its_patches():
    (span,) = parse_selectors(["1.34.1..1.34.3"])
    assert list(map(str, span.members())) == ["1.34.1", "1.34.2", "1.34.3"]


@pytest.mark.parametrize(
    "members", [["1.35.0-rc.0", "1.35.0-rc.1"], ["1.35.0-rc.1", "1.35.0", "1.35.1"], ["1.35.0", "1.35.1-rc.0"]]
)
def test_the_ends_of_a_range_keep_their_suffix(members):
    (span,) = parse_selectors([f"{members[0]}..{members[-1]}"])
    assert list(map(str, span.members())) == members


@given(releases)
def test_a_release_survives_printing_and_is_covered_by_its_minor_alone(release):
    assert Version.parse(f"v{release}") == release
    assert release.line.covers(release)
    assert not Version(1, release.minor + 1).covers(release)
    assert not Version(1, release.minor, release.patch + 1).covers(release)


@given(minors, minors)
def test_a_range_is_every_minor_between_in_numeric_order(one, other):
    first, last = sorted([one, other])
    members = parse_selectors([f"1.{first}..1.{last}"])[0].members()
    assert [member.minor for member in members] == list(range(first, last + 1))
    assert members == sorted(members)


@given(st.text(st.sampled_from("0123456789.v,+- al\n")))
def test_any_text_parses_or_is_refused_clearly(text):
    try:
        assert parse_selectors([text])
    except InputError as error:
        assert str(error)


def test_the_skew_policy_widened_in_1_28():
    assert [version.minor for version in kubelet_minors(Version(1, 27))] == [25, 26, 27]
    assert [version.minor for version in kubelet_minors(Version(1, 28))] == [25, 26, 27, 28]


def test_pre_releases_come_before_their_release_and_vendors_builds_after_it():
    in_order = ["1.34.9", "1.35", *(f"1.35.0{s}" for s in ["-alpha.3", "-beta.0", "-rc.2", "-rc.10"])]
    in_order += ["1.35.0", "1.35.0-eks-1", "1.35.1-rc.0", "1.35.1"]
    assert all(older < newer for older, newer in pairwise(map(Version.parse, in_order)))
    (span,) = parse_selectors(["1.35.0-rc.2..1.35.0-rc.10"])
    assert list(map(str, span.members())) == ["1.35.0-rc.2", "1.35.0-rc.10"]
