"""Users' own tests, against the wheel as it is installed, outside the checkout."""

import os
import shutil
import subprocess
import sys

import pytest

from kubematrix.binaries import images, tools
from tests.support.product import ROOT, needs_node, run

pytestmark = pytest.mark.real

OWN_TESTS = """
import os, socket
from pathlib import Path

import pytest
from kubernetes.client import CoreV1Api

from kubematrix.model.errors import InputError


def install(cluster):
    with open("installs", "a") as record:
        print(os.getpid(), file=record)
    cluster.load_image("example.com/own:1")
    return [thing["kind"] for thing in cluster.apply_files("deploy")]


@pytest.mark.parametrize("turn", range(4))
def test_set_up_lasts(cluster, turn):
    assert cluster.once("install", install) == ["Namespace", "Deployment"]
    system = cluster.in_namespace("system")
    system.wait_rollout("Deployment", "own")
    assert "deletionTimestamp" not in cluster.get("Namespace", "system")["metadata"]
    assert system.exec(system.ready_pod("Deployment", "own"), "cat /own; echo $RAW").stdout == "mine{{ raw }}\\n"


@pytest.mark.parametrize("turn", range(2))
def test_broken_set_up(cluster, turn):
    def broken(cluster):
        with open("failures", "a") as record:
            print(os.getpid(), file=record)
        cluster.load_image("missing.tar")

    cluster.once("broken", broken)


def test_client_ignores_the_proxy(cluster, namespace, monkeypatch):
    monkeypatch.setenv("HTTPS_PROXY", "http://127.0.0.1:1")
    monkeypatch.setenv("NO_PROXY", "")
    assert CoreV1Api(cluster.client()).read_namespace(namespace.name).status.phase == "Active"


def test_port_forward_carries_much_and_ends(namespace):
    namespace.start(namespace.pod("echo", "nc -ll -p 8080 -e cat"))
    namespace.until("a listener", lambda: ":8080" in namespace.exec("echo", "netstat -ltn").stdout)
    with namespace.port_forward("echo", 8080) as port:
        for _ in range(2):
            with socket.create_connection(("127.0.0.1", port), 60) as connection, connection.makefile("rb") as reader:
                for _ in range(10):
                    connection.sendall(data := os.urandom(50_000))
                    assert reader.read(len(data)) == data
    with pytest.raises(ConnectionRefusedError):
        socket.create_connection(("127.0.0.1", port))


def test_failed_wait(namespace):
    namespace.create(namespace.pod("stuck", nodeSelector={"no": "where"}))
    namespace.until("an event", lambda: namespace.events("stuck"))
    namespace.wait_condition("Pod", "stuck", "Ready", seconds=0.2)
"""
DEPLOYMENT = """
apiVersion: apps/v1
kind: Deployment
metadata: {name: own, namespace: system}
spec:
  selector: {matchLabels: {app: own}}
  template:
    metadata: {labels: {app: own}}
    spec:
      containers:
        - {name: main, image: "example.com/own:1", imagePullPolicy: Never, env: [{name: RAW, value: "{{ raw }}"}]}
---
{apiVersion: v1, kind: Namespace, metadata: {name: system}}
"""


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """The programs of a fresh environment that has the wheel and pytest-kubernetes."""
    folder = tmp_path_factory.mktemp("installed")
    python = folder / "venv/bin/python"
    pip = [sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check"]
    subprocess.run([*pip, "wheel", "--no-deps", "--wheel-dir", folder, ROOT], check=True)
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", folder / "venv"], check=True)
    wheel = next(folder.glob("kubematrix-*.whl"))
    subprocess.run([*pip, "--python", python, "install", "--no-compile", wheel, "pytest-kubernetes"], check=True)
    return python.parent


@needs_node
def test_the_bundled_suites_run_from_an_empty_folder(installed, tmp_path, cache):
    (tmp_path / "empty").mkdir()
    command = ["run", "--k8s-version", "1.34", "--k8s-behaviour", "config/immutable-configmap", "-n", "0"]
    done = run([installed / "kubematrix", *command], tmp_path / "empty")
    assert (done.status, done.cells) == (0, {("config/immutable-configmap", "1.34"): "present"}), done
    assert "kubernetes-" in done.stdout.partition("plugins:")[2].partition("\n")[0]


@needs_node
def test_pytest_runs_the_catalogue_in_a_checkout_without_the_development_dependencies(installed, tmp_path, cache):
    checkout = tmp_path / "checkout"
    shutil.copytree(ROOT, checkout, symlinks=True, ignore=shutil.ignore_patterns(".*", "reports", "__pycache__"))
    assert run([installed / "python", "-c", "import hypothesis"], checkout).status == 1
    chosen = ["networking/service-cidr", "config/immutable-configmap"]
    done = run([installed / "pytest", "--k8s-version", "1.34", "--k8s-behaviour", ",".join(chosen)], checkout)
    assert (done.status, done.cells) == (0, {(name, "1.34"): "present" for name in chosen}), done


def test_check_finds_its_templates_and_the_examples_rule(installed, tmp_path, cache):
    deploy = ROOT / "examples/greeting-operator/deploy"
    done = run([installed / "kubematrix", "check", deploy, "--k8s-version=1.34", "--html=a.html"], tmp_path)
    assert done.status == 0, done
    assert "greetings.example.com" in (tmp_path / "a.html").read_text()


@needs_node
def test_the_example_passes(installed, tmp_path, cache):
    project = shutil.copytree(ROOT / "examples/greeting-operator", tmp_path / "project")
    done = run([installed / "pytest", "--k8s-version", "1.34", "--k8s-backend", "native", "-n", "3"], project)
    assert (done.status, list(done.cells.values())) == (0, ["present"] * 4), done


@pytest.fixture(scope="module")
def own(installed, tmp_path_factory):
    project = tmp_path_factory.mktemp("own")
    (project / "test_own.py").write_text(OWN_TESTS)
    (project / "deploy").mkdir()
    (project / "deploy/all.yaml").write_text(DEPLOYMENT)
    links = dict.fromkeys(("bin/sh", "bin/cat", "bin/sleep"), "busybox")
    layer = images.layer({"bin/busybox": tools.busybox().read_bytes(), "own": b"mine"}, links)
    config = {"Cmd": ["sleep", "3600"], "Env": ["PATH=/bin"]}
    images.write_archive(project / "image.tar", ["example.com/own:1"], [layer], config)
    engine = installed / "docker"  # it stands in for `docker save -o FILE IMAGE`
    engine.write_text(f'#!/bin/sh\n[ "$1 $4" = "save example.com/own:1" ] && cp "{project}/image.tar" "$3"\n')
    engine.chmod(0o755)
    command = [installed / "pytest", "--k8s-version", "1.34", "--k8s-backend", "native", "-n", "2"]
    return run(command, project, env={"PATH": f"{installed}:{os.environ['PATH']}"})


def outcomes(done, test):
    return [cell["outcome"] for cell in done.results["results"] if f"::{test}" in cell["behaviour"]]


@needs_node
def test_set_up_runs_once_under_xdist_and_its_objects_last(own):
    assert outcomes(own, "test_set_up_lasts") == ["pass"] * 4, own
    assert len((own.folder / "installs").read_text().split()) == 1


@needs_node
def test_a_failed_set_up_is_not_tried_again(own):
    assert outcomes(own, "test_broken_set_up") == ["error"] * 2, own
    assert len((own.folder / "failures").read_text().split()) == 1
    assert "failed earlier on this cluster: there is no image archive missing.tar" in own.stdout


@needs_node
@pytest.mark.parametrize("test", ["test_client_ignores_the_proxy", "test_port_forward_carries_much_and_ends"])
def test_the_api(own, test):
    assert outcomes(own, test) == ["pass"], own


@needs_node
def test_a_failed_wait_shows_the_last_state_and_the_events(own):
    assert outcomes(own, "test_failed_wait") == ["fail"], own
    assert "waited 0.2 s for Pod stuck to be Ready. Last seen:" in own.stdout
    assert '"phase": "Pending"' in own.stdout
    assert "Warning Pod/stuck FailedScheduling" in own.stdout
