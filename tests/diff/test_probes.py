"""The probes' reading of help texts, metrics, schemas and roles."""

import threading
from unittest.mock import Mock

import pytest

from kubematrix.client.api import Api
from kubematrix.client.evidence import Recorder
from kubematrix.client.waiting import WaitExpired
from kubematrix.diff.probes import flags, metrics, rbac, schemas
from kubematrix.diff.probes.scan import Scan
from kubematrix.model.errors import ClusterError

HELP = """Usage:
  program [flags]

Some flags:

      --burst int32     How many (default behaviour: none). (default 10) (DEPRECATED: Use the file.)
      --feature-gates mapStringBool     Options are:
                        AllAlpha=true|false (ALPHA - default=false)
                        kube:Thing=true|false (BETA - default=true)
      --enable-admission-plugins strings   beside the default enabled ones (A, B). A list of admission plugins: A, B, C.
      --kinds strings   The kinds.
                        --burst limits them. (default [a,b])
  -v, --v Level         How much to say (default "2")
      --quiet           DEPRECATED: it does nothing
"""
METRICS = """# HELP a_total [STABLE] Counts a.
# TYPE a_total counter
a_total 1
# HELP b [ALPHA] (Deprecated since 1.34.0) Measures b.
# TYPE b gauge
kubernetes_feature_enabled{name="Done",stage=""} 1
kubernetes_feature_enabled{name="New",stage="ALPHA"} 0
"""


def test_help():
    assert flags.flags_in("p", HELP) == {
        "p --burst": {"default": "10", "deprecated": "yes"},
        "p --feature-gates": {},
        "p --enable-admission-plugins": {},
        "p --kinds": {"default": "[a,b]"},
        "p --v": {"default": '"2"'},
        "p --quiet": {"deprecated": "yes"},
    }
    assert flags.gates_in(HELP) == {"Thing": {"stage": "beta", "default": "on"}}
    assert flags.plugins_in(HELP) == {"A": {"default": "on"}, "B": {"default": "on"}, "C": {"default": "off"}}


def test_metrics():
    facts, helps = metrics.metrics_in(METRICS)
    assert facts["b"] == {"type": "gauge", "stability": "alpha", "deprecated since": "1.34.0"}
    assert helps == {"a_total": "Counts a.", "b": "Measures b."}
    assert metrics.gates_in(METRICS) == {
        "Done": {"stage": "stable", "state": "on"},
        "New": {"stage": "alpha", "state": "off"},
    }


def test_an_idle_metric_is_told_from_a_removed_or_renamed_one(tmp_path):
    (tmp_path / "program").write_bytes(b"\0Counts the idle.Counts the renamed.\0")
    others = {"idle": "Counts the idle.", "removed": "Counts the removed.", "old_name": "Counts the renamed."}
    assert metrics.idle_metrics(tmp_path / "program", {"new_name": "Counts the renamed."}, others) == ["idle"]


def test_a_successor_with_the_same_help_text_is_new(tmp_path):
    (tmp_path / "program").write_bytes(b"Counts objects.stored_objects")
    shown = {"server_stored_objects": "Counts objects."}
    assert metrics.idle_metrics(tmp_path / "program", shown, shown | {"server_kept_objects": "Counts objects."}) == []


def test_nested_fields():
    item = {"type": "object", "properties": {"mode": {"type": "string", "enum": ["B", "A"]}}, "required": ["mode"]}
    properties = {
        "parts": {"type": "array", "items": item, "x-kubernetes-list-type": "map"},
        "old": {"$ref": "#/definitions/io.k8s.Time", "description": "When. Deprecated: use new."},
    }
    assert schemas.fields_of({"properties": properties}) == {
        "parts": "list of object, list type map",
        "parts.mode": "string, required",
        "old": "Time, deprecated",
    }
    assert schemas.values_of({"properties": properties}) == {"parts.mode": "A, B"}


def test_how_a_roles_rules_are_grouped_is_of_no_account():
    def rule(resources, verbs):
        return {"apiGroups": ["apps"], "resources": resources, "verbs": verbs}

    together = {"rules": [rule(["a", "b/scale"], ["list", "get"])]}
    apart = {"rules": [rule(["b/scale"], ["get", "list"]), rule(["a"], ["get"]), rule(["a"], ["list"])]}
    assert rbac.permissions(together) == rbac.permissions(apart) == {"a.apps": "get, list", "b.apps/scale": "get, list"}


def test_a_topic_that_was_misread_or_never_came_is_not_an_empty_one():
    survey = Scan(Mock(**{"api.quiet.recorder": Recorder()}), threading.Event())
    survey.facts("flags").update(flags.flags_in("p", HELP))
    survey.facts("admission").update(flags.plugins_in("a help text of another form"))
    with survey.or_gap("fields"):
        raise WaitExpired("503")
    snapshot = survey.finish()
    assert list(snapshot.facts) == ["flags"]
    assert {"admission", "fields"} <= {gap.topic for gap in snapshot.gaps}
    assert survey.problems == ["its API server never became ready to tell its fields"]


def test_an_interrupted_survey_asks_no_more():
    (cancelled := threading.Event()).set()
    api = Api(Mock(server="http://127.0.0.1", proxy=None))
    api._pool = Mock()
    with pytest.raises(ClusterError, match="interrupted"):
        rbac.probe(Scan(Mock(api=api), cancelled))
    api._pool.request.assert_not_called()
