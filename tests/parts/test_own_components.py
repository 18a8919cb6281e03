import pytest

from kubematrix.parts.own_components import Exited, why_it_ended

LATE = 'PostStartHook "rbac/bootstrap-roles" failed: unable to initialize roles: timed out waiting for the condition'


@pytest.mark.parametrize(
    ("status", "log", "is_refusal"),
    [(1, "Error: unknown flag: --authentication-config", True), (255, LATE, False), (-9, "Serving securely", False)],
)
def test_a_starved_or_killed_program_has_not_refused_to_start(status, log, is_refusal):
    assert isinstance(why_it_ended("kube-apiserver", status, log), Exited) == is_refusal
