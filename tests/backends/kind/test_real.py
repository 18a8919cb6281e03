"""Real kind, on an engine and a node image that the tests make themselves."""

import json
import os
import shutil
import signal
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest

from kubematrix import backends
from kubematrix.backends.kind import engine as engines
from kubematrix.backends.kind import workload
from kubematrix.binaries import images, tools
from kubematrix.client.waiting import poll
from kubematrix.model.spec import Spec
from tests.support import host
from tests.support.product import KUBEMATRIX, ROOT, SIX, kubematrix, needs_node, run, run_pytest

pytestmark = [pytest.mark.real, needs_node]
RELEASE = "1.34.3"
PODS = "/api/v1/namespaces/default/pods"
KUBECONFIG = b"# the user's own\napiVersion: v1\nkind: Config\n"
HOLD = "import json, os, sys; print(json.dumps(dict(os.environ)), flush=True); sys.stdin.read()"


@pytest.fixture(scope="module")
def private_engine(tmp_path_factory):
    """The environment that scripts/dev/with-engine gives a command. The engine must leave the host as it was."""
    folder = tmp_path_factory.mktemp("kind")
    cache, before = host.private_cache(folder / "cache"), host.settings()
    (folder / "kubeconfig").write_bytes(KUBECONFIG)
    own = {"KUBEMATRIX_CACHE": str(cache), "KUBECONFIG": str(folder / "kubeconfig"), "KUBEMATRIX_VENV": sys.prefix}
    command = [ROOT / "scripts/dev/with-engine", sys.executable, "-c", HOLD]
    with subprocess.Popen(command, env=os.environ | own, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        env = json.loads(holder.stdout.readline())
        built = kubematrix("build-image", RELEASE, cwd=folder, env=env)
        assert (built.status, built.stdout.strip().rpartition(":")[2]) == (0, f"v{RELEASE}"), built
        yield env
    run_folder = Path(env["DOCKER_CONFIG"]).parent
    assert holder.returncode == 0
    assert not run_folder.exists()
    host.assert_nothing_left(cache, [run_folder.name], seconds=30)
    assert host.settings() == before
    shutil.rmtree(cache / "engine")


@pytest.fixture
def engine(private_engine, monkeypatch):
    """The test fails if it leaves a container, a volume or a record, or touches the user's kubeconfig."""
    for name, value in private_engine.items():
        monkeypatch.setenv(name, value)
    found, _ = engines.find()
    yield found
    assert found.run("ps", "--all", "--quiet") + found.run("volume", "ls", "--quiet") == ""
    assert not list(Path(private_engine["KUBEMATRIX_CACHE"]).glob("clusters/*"))
    assert Path(private_engine["KUBECONFIG"]).read_bytes() == KUBECONFIG


def test_the_six_behaviours_pass_in_a_nightly_job(engine, tmp_path):
    done = run([ROOT / "scripts/ci/nightly-test", "1.34", "results", f"--k8s-behaviour={SIX}", "-n3"], tmp_path)
    assert done.status == 0, done
    results = json.loads((tmp_path / "results/1.34/results.json").read_text())
    cells = {(cell["behaviour"], cell["version"], cell["outcome"], cell["observed"]) for cell in results["results"]}
    assert cells == {(behaviour, RELEASE, "pass", "present") for behaviour in SIX.split(",")}
    assert {cluster["backend"] for cluster in results["clusters"]} == {"kind"}
    assert (tmp_path / "results/1.34/junit.xml").read_text().count("<testcase ") == 6


def test_auto_starts_two_nodes_with_every_kind_of_setting(engine, tmp_path):
    shutil.copy(Path(__file__).with_name("own_cluster.py"), tmp_path / "test_own.py")
    shutil.copy(ROOT / "tests/e2e/operators/reaching.py", tmp_path)
    done = run_pytest("test_own.py", "--k8s-version=1.34", "--k8s-strict", "-n0", cwd=tmp_path)
    cells = done.results["results"]
    assert [cell["outcome"] for cell in cells] == ["pass"] * 7 + ["fail", "pass", "error"], done
    assert cells[-1]["reason"].endswith("kubelet has died")
    assert [problem for problem in done.results["problems"] if "broke during its tests" in problem], done
    assert [cluster["backend"] for cluster in done.results["clusters"]] == ["kind"]


def test_neither_a_sealed_node_nor_its_pods_reach_a_neighbour(engine, tmp_path):
    layer = images.layer({"busybox": tools.busybox().read_bytes(), "index.html": b"hello"})
    images.write_archive(tmp_path / "image.tar", ["localhost/neighbour:1"], [layer], {})
    engine.run("load", f"--input={tmp_path}/image.tar")
    busybox = ["--network=kind", "localhost/neighbour:1", "/busybox"]
    with ExitStack() as stack:
        cluster = backends.named("kind").start(Spec(release=RELEASE, sealed=True))
        stack.callback(cluster.stop)
        neighbour = engine.run("run", "--detach", *busybox, "httpd", "-f").strip()
        stack.callback(engine.run, "rm", "--force", neighbour)
        address = engine.run("inspect", "--format={{.NetworkSettings.Networks.kind.IPAddress}}", neighbour).strip()
        fetch = ["wget", "-qO-", "-T", "20", f"http://{address}"]
        assert engine.run("run", "--rm", *busybox, *fetch) == "hello"

        for name, host_network in {"node": True, "pod": False}.items():
            container = {"name": "main", "image": cluster.access.image, "command": fetch}
            spec = {"containers": [container], "restartPolicy": "Never", "hostNetwork": host_network}
            cluster.api.request("POST", PODS, {"metadata": {"name": name}, "spec": spec}).require()

        def phases():
            return {pod["status"]["phase"] for pod in cluster.api.get(PODS).body["items"]}

        assert poll("the pods to end", phases, {"Failed", "Succeeded"}.issuperset, seconds=120) == {"Failed"}
        for name in ("node", "pod"):
            assert "Network is unreachable" in cluster.api.get(f"{PODS}/{name}/log").text


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_a_run_that_ends_during_the_start_leaves_nothing(engine, tmp_path, ending):
    command = [*KUBEMATRIX, "run", "--k8s-version=1.34", "--k8s-behaviour=workloads/sleep-hook", "-n0"]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.DEVNULL) as process:
        poll("a node", lambda: process.poll() is not None or engine.run("ps", "--quiet"), seconds=180)
        process.send_signal(ending)
        assert process.wait(120) != 0
    if ending == signal.SIGKILL:
        assert engine.run("ps", "--quiet")
        assert "removed kubematrix-1-34-" in kubematrix("clean", cwd=tmp_path).stdout


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--k8s-version=1.35"], "With no registry, run: kubematrix build-image 1.35"),
        (["--k8s-version=1.34", "--k8s-feature-gates=NoSuchGate=true"], "unknown feature gate on 1.34.3"),
        (["--k8s-version=1.33", f"--k8s-node-image=localhost/kubematrix/node-1:v{RELEASE}"], "is Kubernetes 1.34.3"),
    ],
)
def test_what_cant_start_is_named(engine, tmp_path, options, message):
    done = kubematrix("run", *options, "--k8s-behaviour=config/immutable-configmap", "-n0", cwd=tmp_path)
    assert done.status != 0, done
    assert message in " ".join(done.output.split())
    assert "Traceback" not in done.output


def test_the_workload_image_can_be_made_from_another_image(engine, tmp_path):
    layer = images.layer({"bin/busybox": tools.busybox().read_bytes()})
    images.write_archive(tmp_path / "source.tar", ["localhost/source:1"], [layer], {})
    engine.run("load", f"--input={tmp_path}/source.tar")
    workload.from_image(engine, "localhost/source:1", tmp_path / "made.tar")
    engine.run("load", f"--input={tmp_path}/made.tar")
    assert engine.run("run", "--rm", images.WORKLOAD_IMAGE, "sh", "-c", "echo hello | tr a-z A-Z") == "HELLO\n"


def test_the_private_engine_ends_with_a_killed_script(cache):
    command = [ROOT / "scripts/dev/with-engine", sys.executable, "-c", HOLD]
    env = os.environ | {"KUBEMATRIX_VENV": sys.prefix, "KUBEMATRIX_CACHE": str(cache)}
    with subprocess.Popen(command, env=env, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        run_folder = Path(json.loads(holder.stdout.readline())["DOCKER_CONFIG"]).parent
        assert host.cgroups_of({run_folder.name})
        holder.kill()
    poll("the engine's folder to go", lambda: not run_folder.exists(), seconds=120)
    assert not host.cgroups_of({run_folder.name})
