"""The rules that every bundled behaviour keeps, and the agreement of `list` with a run."""

import ast
import json
import shutil
from importlib import import_module
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kubematrix.catalogue.bundled import bundled_declarations, declarations_of, selected, suite_modules
from kubematrix.catalogue.marker import declaration
from kubematrix.catalogue.selection import may_declare
from kubematrix.model.errors import InputError
from kubematrix.model.versions import Version
from tests.support.product import PYTEST, ROOT, run

TABLE = """
import pytest

@pytest.mark.behaviour("api/table", default="1.20")
@pytest.mark.parametrize("row", [
    pytest.param({"a": 1}, id="first"),
    pytest.param({"a": 2}, id="second", marks=pytest.mark.behaviour("api/own-id", must="It MUST.", until="1.25")),
])
def test_table(observed, row): pass
"""
LISTER = """
import json
from kubematrix.catalogue.bundled import bundled_declarations
from kubematrix.plugin.collection import JOB

def pytest_collection_finish(session):
    collected = sorted((item.stash[JOB].behaviour for item in session.items), key=lambda row: row.id)
    assert collected == [declared.behaviour for declared in bundled_declarations()]
    print("ROWS", json.dumps([row.id for row in collected]))
"""


def test_a_new_file_is_all_that_a_behaviour_takes(tmp_path, empty_cache, mirror):
    mirror.publish("1.34.1")
    shutil.copytree(ROOT / "suites", tmp_path / "suites")
    (tmp_path / "conftest.py").write_text((ROOT / "conftest.py").read_text() + LISTER)
    (tmp_path / "suites/api/test_table.py").write_text(TABLE)
    done = run([*PYTEST, "suites", "--collect-only", "-q", "--k8s-version=1.34", "--k8s-backend=native"], tmp_path)
    assert done.status == 0, done
    ids = json.loads(done.stdout.partition("ROWS ")[2].partition("\n")[0])
    assert set(ids) - {one.behaviour.id for one in bundled_declarations()} == {"api/table[first]", "api/own-id"}


@pytest.mark.parametrize("cases", [[1], [pytest.param(1)], [pytest.param(1, id="a"), pytest.param(2, id="a")]])
def test_a_case_needs_an_id_of_its_own(cases):
    with pytest.raises(InputError, match="its own id"):
        declarations_of(pytest.mark.parametrize("row", cases)(pytest.mark.behaviour("a/b")(a_test())))


def a_test():
    def test_it(row):
        pass

    return test_it


@pytest.mark.parametrize(
    "timeline",
    [
        {"default": "1.30", "until": "1.30"},
        {"gate": "G", "alpha": "1.30", "until": "1.29"},
        {"gate": "G", "alpha": "1.28", "stable": "1.30"},
        {"gate": "G", "default": "1.30", "off": "1.29"},
        {"gate": "G", "default": "1.28", "stable": "1.30", "off": "1.31"},
        {"default": "1.28", "off": "1.29"},
        {"default": "1.28", "stable": "1.31", "until": "1.30"},
        {"alpha": "1.28", "default": "1.30"},
        {"default": "2.30"},
    ],
)
def test_a_timeline_that_makes_no_sense_is_refused(timeline):
    with pytest.raises(InputError, match="test_it: the timeline makes no sense"):
        declaration(pytest.mark.behaviour("a/b", **timeline).mark, a_test(), "test_it", True)


@given(st.integers(1, 12))
def test_shards_are_disjoint_whole_and_even(count):
    shards = [selected([], shard=(index, count)) for index in range(1, count + 1)]
    assert sorted(one.behaviour.id for shard in shards for one in shard) == [
        one.behaviour.id for one in bundled_declarations()
    ]
    seconds = [sum(one.seconds for one in shard) for shard in shards]
    assert max(seconds) < 1.1 * min(seconds)
    setups = [{repr(one.setup) for one in shard if one.setup} for shard in shards]
    assert sum(map(len, setups)) == len(set().union(*setups)), "two shards start the same special cluster"


@pytest.mark.parametrize("minor", [17, 25, 30, 34, 37])
def test_the_special_clusters_stay_few(minor):
    assert len({repr(one.setup_for(Version(1, minor, 0))) for one in bundled_declarations()}) <= 9


def test_no_file_that_a_tag_leaves_unread_has_a_row_with_that_tag():
    for module in suite_modules("test_*.py"):
        source = Path(module.__file__).read_text()
        tests = [function for name, function in vars(module).items() if name.startswith("test")]
        tags = {tag for test in tests for one in declarations_of(test).values() for tag in one.behaviour.tags}
        assert all(may_declare(source, [tag]) for tag in tags), module.__name__
    assert not may_declare('"api/other"', ["core", "regression"])


def test_the_suites_use_only_the_public_api():
    used = {
        (node.module, alias.name)
        for path in (ROOT / "suites").rglob("*.py")
        for node in ast.walk(ast.parse(path.read_text()))
        if isinstance(node, ast.ImportFrom) and not node.level and node.module.startswith("kubematrix")
        for alias in node.names
    }
    assert used
    assert {
        (module, name) for module, name in used if name not in getattr(import_module(module), "__all__", ())
    } == set()
