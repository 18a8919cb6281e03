"""The comparison against a model of the server: it respells, omits, adds and reorders, and sometimes drops."""

import copy
from decimal import Decimal

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from kubematrix.check.comparison import differences
from kubematrix.check.fields import locate, spell
from kubematrix.check.values import equivalent

keys = st.sampled_from(["a", "b", "c", "app.example.com/d", "app"])
scalars = st.sampled_from([None, False, True, 0, 7, "", "text", "1000m", 0.5, "1024Mi"])
RESPELT = {"1000m": "1", 0.5: "500m", "1024Mi": "1Gi"}


def named_lists(items):
    return st.lists(items, max_size=3).map(lambda found: [item | {"name": f"n{n}"} for n, item in enumerate(found)])


def mappings(values):
    return st.dictionaries(keys, values, max_size=4)


objects = mappings(
    st.recursive(scalars, lambda values: mappings(values) | named_lists(mappings(values)), max_leaves=12)
)


def stored_form(value, random):
    if isinstance(value, dict):
        kept = {key: stored_form(item, random) for key, item in value.items() if item or random.random() < 0.5}
        return kept | ({"defaulted": 1} if random.random() < 0.5 else {})
    if isinstance(value, list):
        items = [stored_form(item, random) for item in value] + [{"name": "injected"}] * random.randint(0, 1)
        random.shuffle(items)
        return items
    return RESPELT.get(value, value)


def filled_fields(value, path=()):
    """The paths of the scalars that say something."""
    if isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from filled_fields(item, (*path, key))
    elif value and path[-1] != "name":
        yield path


def holder(value, path):
    for step in path[:-1]:
        value = value[step]
    return value


def losses(sent, stored):
    return [found.path for found in differences(sent, stored) if not found.may_be_omitted]


@given(objects, st.randoms())
def test_nothing_that_a_server_does_to_a_kept_value_is_a_loss(sent, random):
    assert losses(sent, stored_form(sent, random)) == []


@given(objects, st.randoms(), st.booleans())
def test_exactly_the_lost_field_is_found_at_any_depth(sent, random, replaced):
    assume(paths := list(filled_fields(sent)))
    path, damaged = random.choice(paths), copy.deepcopy(sent)
    holder(damaged, path)[path[-1]] = "Default" if replaced else None
    damaged = _with_ballast(damaged)
    assert losses(sent, stored_form(damaged, random)) == [path]


def _with_ballast(value):
    """Keeps a mapping that has lost its only field from being omitted as a whole."""
    if isinstance(value, dict):
        return {key: _with_ballast(item) for key, item in value.items()} | {"ballast": 1}
    return [_with_ballast(item) for item in value] if isinstance(value, list) else value


@given(objects)
def test_a_spelt_path_is_found_again(value):
    for path in filled_fields(value):
        assert locate(spell(path), value) == path


@given(st.integers(1, 10**9), st.sampled_from([("m", -3), ("", 0), ("k", 3), ("M", 6)]))
def test_a_quantity_equals_itself_and_not_its_neighbour(count, unit):
    suffix, power = unit
    plain = format(Decimal(count).scaleb(power), "f")
    assert equivalent(f"{count}{suffix}", plain)
    assert not equivalent(f"{count + 1}{suffix}", plain)


@pytest.mark.parametrize(
    ("sent", "stored", "same"),
    [
        ("0.0001", "1m", True),
        ("0.1Gi", "107374182400m", True),
        (1000, "1k", True),
        ("2024-01-01T01:00:00.5+01:00", "2024-01-01T00:00:00Z", True),
        ("aGVs\nbG8=\n", "aGVsbG8=", True),
        ("1G", "1Gi", False),
        (True, 1, False),
        (False, True, False),
        ("Unmasked", "Default", False),
        ("25%", 0, False),
    ],
)
def test_spellings(sent, stored, same):
    assert equivalent(sent, stored) is same


def test_a_missing_false_is_left_for_the_server_to_explain():
    (found,) = differences({"spec": {"hostUsers": False}}, {})
    assert (found.path, found.may_be_omitted) == (("spec", "hostUsers"), True)


def test_unnamed_items_are_matched_by_content():
    sent = [{"key": "a", "gated": 1}, {"key": "b"}]
    assert losses(sent, [{"key": "default"}, {"key": "b"}, {"key": "a"}]) == [(0, "gated")]
    assert losses(["a", "b"], ["b", "a"]) == []
    assert losses(["a", "b"], ["a"]) == [(1,)]
