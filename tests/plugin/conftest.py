import shutil

import pytest

from tests.support.product import ROOT, run_pytest

TESTS = """
import pytest

@pytest.mark.xdist_group("group")
@pytest.mark.parametrize("number", range(2))
@pytest.mark.behaviour("own/row", needs=[])
def test_row(cluster, number): pass
"""


@pytest.fixture
def project(tmp_path, empty_cache):
    """Runs test_own.py on two versions, with stubs for clusters. Returns the run, and what each process did to them."""
    (tmp_path / "test_own.py").write_text(TESTS)
    shutil.copy(ROOT / "tests/support/fake_native.py", tmp_path / "conftest.py")
    (tmp_path / "kubeconfig").write_text("the user's")
    (tmp_path / "events").touch()
    env = {"FAKE_NATIVE_EVENTS": str(tmp_path / "events"), "KUBECONFIG": str(tmp_path / "kubeconfig")}
    # So that the controller isn't taken for a worker of the run that runs this test.
    env["PYTEST_XDIST_WORKER"] = "controller"

    def run(*arguments, stdin="", **more):
        done = run_pytest("--k8s-version=1.33,1.34", *arguments, cwd=tmp_path, env=env | more, stdin=stdin, seconds=120)
        return done, sorted((tmp_path / "events").read_text().splitlines())

    return run
