"""What operators' authors get, tried by the tests in operators/. They share one cluster, to save time."""

import shutil
from pathlib import Path

import pytest

from tests.support.product import needs_node, run_pytest

pytestmark = pytest.mark.real
WITHOUT_A_NODE = """
import pytest
from reaching import call_through_the_api_server


@pytest.mark.behaviour(needs=[])
def test_webhook(cluster, namespace):
    assert not cluster.list("Node")
    call_through_the_api_server(cluster, namespace)
"""


@pytest.fixture
def project(tmp_path, cache):
    return shutil.copytree(Path(__file__).with_name("operators"), tmp_path / "project")


@needs_node
def test_hosts_storage_charts_and_a_suite_for_pytest_kind(project):
    files = ["reaching.py", "installing.py", "moved_in/suite.py"]
    done = run_pytest(*files, "--k8s-version=1.34", "--k8s-backend=native", "-n4", cwd=project)
    assert (done.status, list(done.cells.values())) == (0, ["present"] * 9), done
    assert len(done.results["clusters"]) == 1


def test_a_control_plane_alone_reaches_the_host(project):
    (project / "test_alone.py").write_text(WITHOUT_A_NODE)
    done = run_pytest("test_alone.py", "--k8s-version=1.34", "--k8s-backend=native", "-n0", cwd=project)
    assert (done.status, list(done.cells.values())) == (0, ["present"]), done
