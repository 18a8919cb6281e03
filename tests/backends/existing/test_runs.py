import json
import shlex

import pytest

from kubematrix import backends
from kubematrix.backends.base import OWNER_LABEL, BackendOptions
from kubematrix.backends.existing.inventory import list_objects, listable
from kubematrix.model.errors import ClusterError
from kubematrix.model.spec import Spec
from tests.backends.existing.conftest import up
from tests.support.product import SIX, kubematrix, needs_node, run, run_pytest

pytestmark = pytest.mark.real
ROLES = "/apis/rbac.authorization.k8s.io/v1/clusterroles"


def run_on(cluster, *arguments, cwd, behaviours=SIX):
    arguments = ["--k8s-backend", "existing", "--k8s-behaviour", behaviours, *arguments]
    return kubematrix("run", *arguments, cwd=cwd, env={"KUBECONFIG": str(cluster.kubeconfig)})


def contents(api):
    kinds = [kind for kind in listable(api) if kind.kind not in ("Event", "Lease", "IPAddress")]
    things = [(kind, thing["metadata"]) for kind in kinds for thing in list_objects(api, kind)[1]]
    return {(kind.kind, meta["name"]) for kind, meta in things if meta.get("namespace") != "kube-system"}


@pytest.fixture
def share(theirs, monkeypatch):
    monkeypatch.setenv("KUBECONFIG", str(theirs.kubeconfig))
    backend = backends.choose("existing", BackendOptions(allow_cluster_changes=True))
    return lambda: backend.start(Spec(release=str(backend.own_version()), nodes=0))


def test_up_prints_a_command_that_works(theirs, tmp_path):
    command = next(line for line in theirs.advice.splitlines() if line.endswith(" get nodes"))
    listed = run(shlex.split(command), tmp_path, env={"KUBECONFIG": str(theirs.kubeconfig), "HOME": str(tmp_path)})
    assert listed.status == 0, listed
    assert f"kubematrix down {theirs.name}" in theirs.advice


@needs_node
def test_the_six_behaviours_pass_and_leave_nothing(theirs, tmp_path):
    root = {"metadata": {"name": "root"}, "spec": {"containers": [{"name": "main", "image": "none"}]}}
    assert "restricted" in theirs.api.request("POST", "/api/v1/namespaces/default/pods?dryRun=All", root).message
    before, kubeconfig = contents(theirs.api), theirs.kubeconfig.read_bytes()
    done = run_on(theirs, "--k8s-allow-cluster-changes", "--k8s-version", "1.34", "-n", "3", cwd=tmp_path)
    assert done.status == 0, done
    assert done.cells == {(name, "1.34"): "present" for name in SIX.split(",")}
    assert contents(theirs.api) == before
    assert theirs.kubeconfig.read_bytes() == kubeconfig


def test_cluster_wide_changes_take_leave(theirs, tmp_path):
    (tmp_path / "test_own.py").write_text(
        "import json\n"
        "def test_undeclared(cluster):\n"
        "    cluster.create({'kind': 'ClusterRole', 'metadata': {'name': 'undeclared'}})\n"
        "def test_kubeconfig(cluster):\n"
        f"    assert json.loads(cluster.kubeconfig.read_text())['current-context'] == {theirs.name!r}\n"
        "    assert cluster.kubeconfig.stat().st_mode & 0o077 == 0\n"
    )
    (tmp_path / "config").write_text(json.dumps(json.loads(theirs.kubeconfig.read_text()) | {"current-context": "x"}))
    arguments = ["--k8s-backend", "existing", "--k8s-context", theirs.name, "-n", "0"]
    done = run_pytest(*arguments, cwd=tmp_path, env={"KUBECONFIG": str(tmp_path / "config")})
    assert done.cells["test_own.py::test_kubeconfig", "1.34"] == "present", done
    assert done.cells["test_own.py::test_undeclared", "1.34"] == "not-run"
    assert "--k8s-allow-cluster-changes" in json.dumps(done.results)
    assert theirs.api.get(f"{ROLES}/undeclared").status == 404


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["--k8s-version", "1.33"], "asks for 1.33, but this is Kubernetes 1.34"),
        (["--k8s-feature-gates", "SidecarContainer=false"], "Did you mean SidecarContainers"),
        (["--k8s-feature-gates", "PodLevelResources=false"], "metrics show the feature gate PodLevelResources on"),
        (["--k8s-timeout-scale", "0"], "Give a number above 0"),
    ],
)
def test_options_that_disagree_with_the_cluster_are_errors(theirs, tmp_path, arguments, complaint):
    done = run_on(theirs, *arguments, cwd=tmp_path)
    assert done.status == 4 and complaint in done.output, done


@needs_node
def test_a_gate_that_the_vendor_switched_off_is_named(tmp_path):
    with up("1.32", "--k8s-feature-gates", "PodLifecycleSleepAction=false", cwd=tmp_path) as vendors:
        done = run_on(vendors, "-n", "0", cwd=tmp_path, behaviours="workloads/sleep-hook")
    assert (done.status, done.cells) == (1, {("workloads/sleep-hook", "1.32"): "fail"}), done
    assert "the feature gate PodLifecycleSleepAction off" in done.results["results"][0]["reason"]


def test_the_sweep_takes_only_what_the_run_made_and_names_what_is_left(theirs, share):
    older = theirs.api.get(f"{ROLES}/view").require()
    ours, others = share(), share()
    label = {OWNER_LABEL: ours.access.name}
    theirs.create(ROLES, {"metadata": {"name": "made", "labels": label}})
    theirs.create(ROLES, {"metadata": {"name": "others", "labels": {OWNER_LABEL: others.access.name}}})
    theirs.create(ROLES, {"metadata": {"name": "held", "labels": label, "finalizers": ["vendor.test/hold"]}})
    patch = {"content_type": "application/merge-patch+json"}
    theirs.api.request("PATCH", f"{ROLES}/view", {"metadata": {"labels": label}}, **patch).require()

    with pytest.raises(ClusterError, match=r"ClusterRole held \(held by vendor.test/hold\).*view \(it is older"):
        ours.stop(seconds=1)
    assert [theirs.api.get(f"{ROLES}/{name}").status for name in ("made", "others")] == [404, 200]
    assert theirs.api.get(f"{ROLES}/view").require()["metadata"]["labels"] == older["metadata"]["labels"]

    theirs.api.request("PATCH", f"{ROLES}/held", {"metadata": {"finalizers": None}}, **patch).require()
    for cluster in (backends.attach(ours.access), ours, others):
        cluster.stop()
    assert theirs.api.get(f"{ROLES}/others").status == 404


def test_a_cluster_that_is_only_an_api_server(tmp_path, monkeypatch):
    bare = backends.named("native").start(Spec(release="1.34.3", nodes=0, controllers=False))
    try:
        monkeypatch.setenv("KUBECONFIG", bare.access.kubeconfig)
        backend = backends.choose("existing", BackendOptions())
        assert {"node", "controllers", "cluster-changes", "flags"} <= set(backend.lacks())
        ours = backend.start(bare.access.spec)
        namespace = {"metadata": {"name": "kubematrix-0", "labels": {OWNER_LABEL: ours.access.name}}}
        ours.api.request("POST", "/api/v1/namespaces", namespace).require()
        held = {"metadata": {"name": "held", "finalizers": ["kubematrix.test/hold"]}}
        ours.api.request("POST", "/api/v1/namespaces/kubematrix-0/configmaps", held).require()
        ours.stop()
        assert bare.api.get("/api/v1/namespaces/kubematrix-0").status == 404
        assert bare.api.get("/api/v1/namespaces/kubematrix-0/configmaps/held").status == 404
    finally:
        bare.stop()
