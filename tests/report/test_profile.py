"""Which of upstream's subjects a run of the core profile is said to have covered."""

import pytest

from kubematrix.catalogue.bundled import bundled_declarations
from kubematrix.report import terminal
from kubematrix.report.profile import profiles, upstream_subjects
from tests.report.samples import run_of


def test_each_behaviour_of_the_profile_stands_under_one_subject():
    subjects = upstream_subjects().values()
    core = [one.behaviour.id for one in bundled_declarations() if "core" in one.behaviour.tags]
    assert sorted(id for subject in subjects for id in subject) == sorted(core)
    assert sum(sum(subject.values()) for subject in subjects) == 445


@pytest.mark.parametrize(
    ("words", "state"),
    [
        (["present", "present"], "passed"),
        (["present", "absent"], "passed"),
        (["absent", "absent"], "not in this release"),
        (["present", "fail"], "failed"),
        (["present", "known"], "failed"),
        (["present", "error"], "run in part"),
        (["present", "not-run"], "run in part"),
        (["present"], "run in part"),
        (["not-run", "absent"], "not run"),
    ],
)
def test_a_subject_passes_only_with_all_that_its_release_has(words, state):
    (profile,) = profiles(run_of({"1.34.3": dict(zip(upstream_subjects()["Watches"], words, strict=False))}))
    assert "Watches" in profile.named(state)
    assert "Jobs" in profile.named("not run")


def test_only_a_run_of_the_profile_speaks_of_certification():
    assert "not the CNCF's certification" in terminal.render(run_of({"1.34.3": {"core/discovery": "present"}}))
    assert "CNCF" not in terminal.render(run_of({"1.34.3": {"api/other": "present"}}))
