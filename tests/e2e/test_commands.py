"""What all commands share, on a real API server."""

import json

import pytest

from kubematrix import backends
from kubematrix.backends.pool import Pool
from kubematrix.check.runner import check_on, spec_for
from kubematrix.manifests import Manifest
from kubematrix.model.spec import Setup
from kubematrix.model.versions import Version
from tests.support.product import kubematrix

pytestmark = pytest.mark.real


def test_check_keeps_the_server_that_refused_and_saves_its_logs(tmp_path, cache):
    (tmp_path / "a.yaml").write_text("{apiVersion: v1, kind: ConfigMap, metadata: {name: Not_A_Name}}")
    done = kubematrix("check", "a.yaml", "--k8s-version=1.34", "--k8s-keep", "--out=out", "--json", "-v", cwd=tmp_path)
    ended = kubematrix("down", "--all", cwd=tmp_path)
    name = ended.stdout.removeprefix("ended ").strip()
    assert (done.status, f"kept {name}: export KUBECONFIG=" in done.stderr) == (1, True), done
    assert "POST /api/v1/namespaces/default/configmaps?" in done.stderr
    assert json.loads(done.stdout) == json.loads((tmp_path / "out/check.json").read_text())
    assert all("NOT OK" in (tmp_path / "out" / file).read_text() for file in ("check.md", "check.html"))
    assert (tmp_path / "out/logs/check" / name / "apiserver.log").stat().st_size


def test_a_run_prints_its_results_alone_as_json(tmp_path, cache):
    done = kubematrix(
        "run", "--k8s-version=1.34", "--k8s-behaviour=config/immutable-secret", "-n0", "--json", cwd=tmp_path
    )
    assert (done.status, json.loads(done.stdout)) == (0, done.results), done


def test_a_back_end_serves_a_second_pool(cache):
    backend = backends.named("native")
    Pool(backend).close()
    spec = spec_for(str(backend.resolve(Version(1, 34))), Setup())
    manifest = Manifest("a.yaml", 1, {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "a"}})
    assert check_on(backend, [spec], [manifest], namespace="default", at_once=1).status == 0
