"""What users stored with a release must open in every later one. Never edit the files in stored/."""

import json
from pathlib import Path

import jsonschema
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kubematrix.model.errors import InputError
from kubematrix.report import html, store

STORED = Path(__file__).parents[1] / "stored/results-format-1.json"


def contains(whole, part):
    if isinstance(part, dict):
        return all(key in whole and contains(whole[key], value) for key, value in part.items())
    if isinstance(part, list):
        return len(whole) == len(part) and all(map(contains, whole, part))
    return whole == part


def test_a_real_file_of_format_1_opens_whole():
    results, original = store.load(STORED), json.loads(STORED.read_text(encoding="utf-8"))
    assert contains(json.loads(store.encode(results)), original)
    assert "regressions/headless-affinity-warning" in html.render(results)
    jsonschema.validate(original, store.schema())


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_it_opens_as_windows_saves_it(tmp_path, encoding):
    (tmp_path / "results.json").write_text(STORED.read_text(encoding="utf-8"), encoding=encoding, newline="\r\n")
    assert store.load(tmp_path) == store.load(STORED)


@given(st.integers(0, len(STORED.read_bytes().rstrip()) - 1))
def test_a_file_cut_off_anywhere_is_refused(tmp_path_factory, length):
    path = tmp_path_factory.getbasetemp() / "cut-off.json"
    path.write_bytes(STORED.read_bytes()[:length])
    with pytest.raises(InputError, match="cut off"):
        store.load(path)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_file_cut_off_within_a_character_is_not_blamed_on_its_encoding(tmp_path, encoding):
    (tmp_path / "results.json").write_bytes('{"notes": ["é'.encode(encoding)[:-1])
    with pytest.raises(InputError, match="cut off"):
        store.load(tmp_path)


@pytest.mark.parametrize(
    ("content", "says"),
    [
        ('{"format": 2}', "Upgrade kubematrix"),
        ('{"format": 1, "complete": true, "results": [', "cut off"),
        ("", "cut off"),
        ("[]", "not kubematrix results"),
        ('{"format": "sarif"}', "not kubematrix results"),
        ('{"format": "1", "complete": true, "clusters": [], "results": []}', "not a whole number"),
        ('{"tests": []}', "not kubematrix results"),
        ('{"format": 1, "objects": []}', "not valid kubematrix results"),
    ],
)
def test_any_other_file_gets_a_clear_message(tmp_path, content, says):
    (tmp_path / "results.json").write_text(content)
    with pytest.raises(InputError, match=says):
        store.load(tmp_path)
