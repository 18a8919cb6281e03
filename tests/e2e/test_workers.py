"""xdist workers, here and in network namespaces that stand for other machines."""

import shlex
import sys

import pytest

from kubematrix import backends
from kubematrix.binaries import tools
from kubematrix.model.spec import Spec
from kubematrix.model.versions import Version
from tests.support.product import needs_node, run_pytest

pytestmark = [pytest.mark.real, pytest.mark.usefixtures("cache")]

TESTS = """
import os, pytest

@pytest.mark.parametrize("number", range(4))
@pytest.mark.behaviour("own/row", needs=[])
def test_row(namespace, observed, number):
    observed.note(os.readlink("/proc/self/ns/net"))
    if number == 1:
        {trouble}
    observed.present()
"""


def test_a_crashed_worker_costs_one_cell(tmp_path):
    (tmp_path / "test_own.py").write_text(TESTS.format(trouble="os.kill(os.getpid(), 9)"))
    run = run_pytest("--k8s-version=1.34", "--k8s-report", tmp_path / "reports", "-n2", cwd=tmp_path)
    assert [run.cells[f"own/row[{number}]", "1.34"] for number in range(4)] == [
        "present",
        "error",
        "present",
        "present",
    ]
    assert (run.status, len(run.results["clusters"])) == (1, 1), run


@needs_node
def test_remote_workers_start_clusters_where_they_run_and_send_back_logs(tmp_path):
    (tmp_path / "test_own.py").write_text(TESTS.format(trouble="assert False"))
    busybox, python = shlex.quote(str(tools.busybox())), shlex.quote(sys.executable)
    elsewhere = tmp_path / "elsewhere"
    # It has loopback alone, and so no default route.
    elsewhere.write_text(f'#!{tools.busybox()} sh\n{busybox} ip link set lo up\nexec {python} "$@"\n')
    elsewhere.chmod(0o755)
    workers = ["--dist=load", "--tx", f"2*popen//python={tools.busybox()} unshare -n {elsewhere}"]
    for version in ("1.32", "1.34"):
        backend = backends.named("native")
        backend.prepare(Spec(release=str(backend.resolve(Version.parse(version))), nodes=0))
    run = run_pytest("--k8s-version=1.32,1.34", "--k8s-max-clusters=1", *workers, cwd=tmp_path)
    assert sorted(run.cells.values()) == ["fail"] * 2 + ["present"] * 6, run
    clusters = run.results["clusters"]
    assert len({cluster["site"] for cluster in clusters} - {""}) == 2
    for cluster in clusters:
        assert (tmp_path / "reports" / cluster["logs"] / "apiserver.log").stat().st_size
        cells = [cell for cell in run.results["results"] if cell["cluster"] == cluster["name"]]
        assert len({cell["evidence"][0]["title"] for cell in cells}) == 1
