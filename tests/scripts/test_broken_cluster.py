"""scripts/dev/broken-cluster, without a cluster. The nightly run proves its mutations."""

import runpy
import subprocess
import sys
from dataclasses import replace

import pytest

from kubematrix.catalogue.bundled import bundled_declarations
from kubematrix.model.behaviours import Behaviour, Timeline
from kubematrix.model.results import Result
from kubematrix.testing.mutations import Mutation
from tests.support.product import ROOT


@pytest.fixture
def script(monkeypatch):
    monkeypatch.setenv("KUBEMATRIX_VENV", sys.prefix)
    monkeypatch.syspath_prepend(ROOT / "scripts/dev")
    return runpy.run_path(str(ROOT / "scripts/dev/broken-cluster"))


def cell(outcome, reason=None):
    place = {"behaviour": "a/b", "version": "1.34.3", "backend": "native"}
    return Result(**place, outcome=outcome, expected="present", observed=None, reason=reason)


def test_the_tables_cover_the_catalogue(script):
    assert script["gaps"](bundled_declarations()) == []


def test_a_new_behaviour_needs_a_row_unless_its_other_side_can_be_had(script):
    bundled = bundled_declarations()
    timelines = {
        "new/always": Timeline(),
        "new/early": Timeline(default="1.16"),
        "new/late": Timeline(default="1.35"),
        "new/gated": Timeline(gate="Any"),
        "new/changed": Timeline(default="1.30"),
    }
    added = [replace(bundled[0], behaviour=Behaviour(id=id, timeline=own)) for id, own in timelines.items()]
    assert [gap.split()[0] for gap in script["gaps"](bundled + added)] == ["new/always", "new/early"]


def test_a_row_without_a_behaviour_is_a_gap(script):
    (gap,) = script["gaps"]([own for own in bundled_declarations() if own.behaviour.id != "storage/csi-attach"])
    assert gap.startswith("storage/csi-attach is listed")


def test_only_a_pass_that_turns_into_the_symptom_is_proof(script):
    objection, passed, failed = script["objection"], cell("pass"), cell("fail", "no answer")
    assert objection(passed, failed, "no answer") is None
    assert "another reason" in objection(passed, failed, "was bound")
    for sound in (None, failed, cell("not-run", "needs a node")):
        assert "the healthy cluster" in objection(sound, failed, "no answer")
    for broken in (None, passed, *(cell(outcome, "no answer") for outcome in ("error", "known", "not-run"))):
        assert "the broken cluster" in objection(passed, broken, "no answer")


def test_any_row_may_have_several_mutations_unless_they_share_a_cluster(script):
    (gated,) = [own for own in bundled_declarations() if own.behaviour.id == "workloads/sleep-hook"]
    symptoms = {gated.behaviour.id: "any"}
    shared = [Mutation(what, symptoms, shared=True) for what in "ab"]
    assert script["gaps"]([gated], [shared[0], Mutation("c", symptoms), Mutation("d", symptoms)], {}) == []
    assert "two shared mutations" in script["gaps"]([gated], shared, {})[0]
    assert "both a mutation and a reason" in script["gaps"]([gated], shared[:1], symptoms)[0]


def test_only_shared_mutations_of_one_version_break_a_cluster_together(script):
    a, b = (Mutation(what, {}, shared=True) for what in "ab")
    c, d, old = Mutation("c", {}), Mutation("d", {}), Mutation("old", {}, shared=True, version="1.20")
    assert script["plan"]([a, c, old, b, d], "1.34") == {("1.34", ()): [[a, b], [c], [d]], ("1.20", ()): [[old]]}
    e, f = (Mutation(what, {}, shared="pods") for what in "ef")
    assert script["plan"]([e, a, f, b], "1.34") == {("1.34", ()): [[e, f], [a, b]]}


def test_a_row_of_the_core_profile_needs_a_mutation_even_with_a_gate(script):
    row = Behaviour(id="core/new", tags=("core",), timeline=Timeline(gate="Any"))
    assert "core/new has neither" in script["gaps"]([replace(bundled_declarations()[0], behaviour=row)], [], {})[0]


def test_a_wrapper_changes_the_arguments_of_the_real_program(script, tmp_path):
    mutations = [Mutation(word, {}, (f"apiserver:off={word}",), {"kubelet": f'set -- "$@" {word}'}) for word in "ab"]
    options = script["breaking_options"](mutations, {"kubelet": "/bin/echo"}, tmp_path)
    assert options == [f"--k8s-binaries={tmp_path}", "--k8s-component-flag=apiserver:off=a,b"]
    assert subprocess.check_output([tmp_path / "kubelet", "given"], text=True) == "given a b\n"
