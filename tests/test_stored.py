"""What users stored with a release must open in every later one. Never edit the files in stored/."""

import json
from pathlib import Path

import jsonschema
import pytest

from kubematrix.model.errors import InputError
from kubematrix.report import html, store

STORED = Path(__file__).parent / "stored/results-format-1.json"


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


@pytest.mark.parametrize(
    ("content", "says"),
    [
        ('{"format": 2}', "Upgrade kubematrix"),
        ('{"format": 1, "complete": true, "results": [', "cut off"),
        ('{"tests": []}', "not kubematrix results"),
        ('{"format": 1, "objects": []}', "not valid kubematrix results"),
    ],
)
def test_any_other_file_gets_a_clear_message(tmp_path, content, says):
    (tmp_path / "results.json").write_text(content)
    with pytest.raises(InputError, match=says):
        store.load(tmp_path)
