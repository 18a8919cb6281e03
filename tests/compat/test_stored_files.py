"""Files that release 0.1.0 wrote, or ran with. results.json has its own tests, in test_stored_results.py.

cluster.json is as written, but for the folders' names. The diff was written from a real one with most facts cut out.
"""

import json
import shutil
import tomllib
from pathlib import Path

import msgspec
import pytest

from kubematrix import cli
from kubematrix.backends import registry
from kubematrix.backends.native.layout import Layout
from kubematrix.bisect import views
from kubematrix.bisect.search import Bisection, Probe
from kubematrix.catalogue.known_files import read_known
from kubematrix.check.results import Checked
from kubematrix.files import cache_folder
from kubematrix.model.results import Evidence, Result
from kubematrix.model.versions import Version
from kubematrix.plugin import given
from kubematrix.upgrade.findings import Report
from tests.compat.test_stored_results import contains

STORED = Path(__file__).parents[1] / "stored"


def stored(name):
    return json.loads((STORED / name).read_text(encoding="utf-8"))


def test_a_diff_opens_whole_and_gives_the_same_changes(capsys):
    assert cli.main(["diff", str(STORED / "diff-format-1.json"), "--json"]) == 0
    written, original = json.loads(capsys.readouterr().out), stored("diff-format-1.json")
    assert set(original.pop("notes")) <= set(written["notes"])
    assert contains(written, original)


@pytest.mark.parametrize("form", [[], ["--markdown"], ["--html"]])
def test_a_side_of_a_diff_is_compared_with_stored_results(capsys, form):
    column = stored("results-format-1.json")["columns"][-1]["version"]
    cli.main(["diff", f"{STORED}/diff-format-1.json@before", f"{STORED}/results-format-1.json@{column}", *form])
    assert "api/watch-list" in capsys.readouterr().out


@pytest.mark.parametrize(("name", "model"), [("check-format-1.json", Checked), ("upgrade-format-1.json", Report)])
def test_the_json_of_check_and_upgrade_keeps_every_key(name, model):
    assert contains(json.loads(msgspec.json.encode(msgspec.convert(stored(name), model))), stored(name))


def test_the_json_of_bisect_keeps_every_key():
    original = stored("bisect-format-1.json")
    evidence = {original[end]["version"]: original[end]["evidence"] for end in ("before", "after")}
    probes = []
    for entry in original["probes"]:
        version, side = entry["version"], entry["state"]
        cell = Result(behaviour=original["behaviour"], version=version, outcome="pass", expected=side, observed=side)
        cell.evidence = msgspec.convert(evidence.get(version, []), list[Evidence])
        probes.append(Probe(Version.parse(version), cell))
    found = Bisection(probes[0], probes[1], probes, change=(probes[0], probes[2]))
    assert contains(json.loads(views.as_json(original["behaviour"], found)), original)


def test_a_cluster_that_was_left_running_is_still_known(tmp_path, monkeypatch):
    monkeypatch.setenv("KUBEMATRIX_CACHE", str(tmp_path / "cache"))
    original = stored("cluster.json")
    folder = cache_folder("clusters", original["name"])
    shutil.copy(STORED / "cluster.json", folder)
    (folder / "kept").touch()
    (entry,) = registry.entries()
    assert entry.state == "kept"
    assert contains(json.loads(msgspec.json.encode(entry.access)), original)
    assert msgspec.json.decode(entry.access.details["layout"], type=Layout).folder == original["folder"]


def test_known_failures_open_whole():
    entries = read_known(STORED / "known-failures.yaml")
    assert [(one.behaviour, [span.strip() for span in one.versions], one.symptom) for one in entries] == [
        ("api/watch-list", ["1.30", "1.31.0..1.31.4"], "expected present, but observed absent"),
        ("e2e/shop", ["1.34.."], ""),
        ("regressions/merge-patch-null", ["..1.20", "1.22"], "#42"),
    ]
    assert (entries[0].link, entries[2].reason) == ("https://example.com/tickets/42", "Two lines of text.")


def test_every_setting_of_a_configuration_is_read():
    file, read = STORED / "configuration.toml", {}

    class Reader:
        def pytest_configure(self, config):
            read.update(given(config), testpaths=config.getini("k8s_testpaths"))

    # With --markers, no version is looked up and no cluster starts.
    assert pytest.main(["--markers", "--strict-config", f"--config-file={file}"], [Reader()]) == 0
    settings = tomllib.loads(file.read_text(encoding="utf-8"))["tool"]["pytest"]["ini_options"]
    ours = {key.removeprefix("k8s_"): str(value) for key, value in settings.items() if key.startswith("k8s_")}
    assert {key: str(read[key]) for key in ours} == ours
