"""One trial of each kind of fault. scripts/dev/fault-campaign runs many, at random moments."""

from random import Random

import pytest

from kubematrix import backends
from kubematrix.model.spec import Spec
from tests.e2e.faults import scenarios
from tests.e2e.faults.trial import RELEASE
from tests.support.product import needs_node

pytestmark = [pytest.mark.real, needs_node]


class Early(Random):
    """Every fault comes right at the start of its phase, so that it surely lands within it."""

    def uniform(self, low, high):
        return low


@pytest.fixture(autouse=True, scope="module")
def programs():
    backends.named("native").prepare(Spec(release=RELEASE))


@pytest.mark.parametrize(("fault", "phase"), [("SIGINT twice", "tests"), ("SIGTERM", "start"), ("SIGKILL", "tests")])
def test_an_ended_run_is_incomplete_and_leaves_nothing(tmp_path, fault, phase):
    status, outcomes = scenarios.ON_NATIVE[fault](tmp_path, Early(5), "native", phases=[phase])
    assert status != 0
    assert len(outcomes) < 3


@pytest.mark.parametrize("fault", ["etcd killed", "kubelet frozen"])
def test_a_broken_cluster_is_an_error_and_no_verdict(tmp_path, fault):
    status, outcomes = scenarios.ON_NATIVE[fault](tmp_path, Early(1), "native", phases=["tests"])
    assert (status, outcomes) == (1, ["error"] * 3)


@pytest.mark.parametrize(
    ("command", "fault", "phase", "status"),
    [("check", "SIGTERM", "start", 130), ("assess", "kube-apiserver killed", "start", 2)],
)
def test_a_command_with_a_fault_gives_no_answer(tmp_path, command, fault, phase, status):
    found, left = scenarios.OF_COMMANDS[command][fault](tmp_path, Early(1), "native", phases=[phase])
    assert (found, left["left"] == "the true answer") == (status, False)


def test_an_interrupted_download_leaves_no_entry(tmp_path):
    status, _ = scenarios.interrupted_download(tmp_path, Early(1), "native")
    assert status != 0
