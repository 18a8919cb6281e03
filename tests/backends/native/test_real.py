"""The native back end itself: several nodes, no root, an own build, and what other users can reach."""

import os
import socket
import ssl
import stat
from itertools import product
from pathlib import Path

import psutil
import pytest

from kubematrix import backends
from kubematrix.binaries import tools
from kubematrix.binaries.releases import Releases
from kubematrix.model.errors import ClusterError
from kubematrix.model.spec import Spec
from kubematrix.model.versions import Version
from tests.support import host
from tests.support.product import KUBEMATRIX, PYTEST, kubematrix, needs_node, run, run_pytest

pytestmark = [pytest.mark.real, pytest.mark.usefixtures("cache")]
RELEASE = "1.34.3"
# In a user namespace, root is an ordinary user who can still read this Python.
AS_ORDINARY_USER = ["unshare", "--user", "--map-user=1000", "--map-group=1000"] if os.geteuid() == 0 else []
NEEDS_NO_NODE = "def test_api(cluster): assert cluster.list('Node') == []\n"

TWO_NODES = """
import pytest

@pytest.mark.behaviour("own/two-nodes", needs=["multi-node"])
def test_traffic(cluster, namespace):
    first, second = (node["metadata"]["name"] for node in cluster.nodes())
    namespace.create("service.yaml", name="web")
    namespace.create(namespace.pod("client", nodeName=second))
    web = namespace.start(namespace.web_pod("web", labels={"app": "web"}, nodeName=first))
    namespace.wait_ready("client")
    for target in (web["status"]["podIP"] + ":8080", "web"):
        namespace.until(target, lambda: namespace.fetch("client", f"http://{target}/").stdout == "web\\n")
    namespace.until("the API", lambda: namespace.exec("client", "timeout 2 nc kubernetes.default 443 -e true").ok)
"""


@needs_node
def test_pods_on_two_nodes_reach_each_other(tmp_path):
    (tmp_path / "test_own.py").write_text(TWO_NODES)
    done = run_pytest("--k8s-version=1.34", "-n0", cwd=tmp_path)
    assert (done.status, done.cells) == (0, {("own/two-nodes", "1.34"): "present"}), done


def test_without_root_the_control_plane_runs_alone(tmp_path):
    (tmp_path / "test_own.py").write_text(TWO_NODES + NEEDS_NO_NODE)
    done = run([*AS_ORDINARY_USER, *PYTEST, "--k8s-version=1.34", "-n0"], tmp_path)
    assert (done.status, sorted(done.cells.values())) == (0, ["not-run", "present"]), done
    assert "a native node needs root" in done.stdout


def test_an_own_build_is_tested_with_no_network_and_a_dead_proxy(tmp_path):
    server = Releases().program(Version.parse(RELEASE), "kube-apiserver").parent
    tools.etcd(), tools.busybox()
    (tmp_path / "test_own.py").write_text(f"import pytest\n@pytest.mark.behaviour(needs=[])\n{NEEDS_NO_NODE}")
    proxies = dict.fromkeys(["HTTPS_PROXY", "https_proxy", "HTTP_PROXY", "http_proxy"], "http://127.0.0.1:1")
    done = run_pytest("--k8s-binaries", server, "-n0", cwd=tmp_path, env=proxies)
    assert (done.status, done.results["clusters"][0]["version"]) == (0, RELEASE), done


def test_another_version_than_the_one_asked_for_is_an_error(monkeypatch):
    backend = backends.named("native")
    real = Releases.program
    monkeypatch.setattr(Releases, "program", lambda self, _, name: real(self, Version.parse(RELEASE), name))
    with pytest.raises(ClusterError, match=r"1\.34\.0 was asked for, but the cluster reports 1\.34\.3"):
        backend.start(Spec(release="1.34.0", nodes=0, controllers=False))


def test_components_are_scheduled_as_any_other_program():
    cluster = backends.named("native").start(Spec(release=RELEASE, nodes=0, controllers=False))
    try:
        assert {os.sched_getscheduler(pid) for pid in cluster.pids().values()} == {os.sched_getscheduler(0)}
    finally:
        cluster.stop()


def listening(cache):
    """The addresses on which a cluster listens in the host's network."""
    pids = {process.pid for process in host.processes_of(cache)}
    return {found.laddr for found in psutil.net_connections() if found.pid in pids and found.status == "LISTEN"}


def answers_without_a_certificate(port):
    trusting = ssl.create_default_context()
    trusting.check_hostname, trusting.verify_mode = False, ssl.CERT_NONE
    try:
        with trusting.wrap_socket(socket.create_connection(("127.0.0.1", port), 10)) as connection:
            connection.sendall(b"GET /api/v1/secrets HTTP/1.0\r\n\r\n")
            return connection.recv(12).decode()
    except (ssl.SSLError, ConnectionError):
        return ""


@pytest.mark.parametrize(
    "user", [pytest.param([], marks=needs_node, id="root"), pytest.param(AS_ORDINARY_USER, id="user")]
)
def test_a_kept_cluster_is_closed_to_other_users_and_clean_leaves_it_alone(tmp_path, cache, user):
    (tmp_path / "test_own.py").write_text("def test_fails(cluster): assert False\n")
    done = run([*user, *PYTEST, "--k8s-version=1.34", "--k8s-keep", "-n0"], tmp_path)
    try:
        assert "export KUBECONFIG=" in done.stdout, done
        assert run([*user, *KUBEMATRIX, "clean"], tmp_path).stdout == "nothing was left behind\n"
        addresses = listening(cache)
        assert {address.ip for address in addresses} == {"127.0.0.1"}
        # As root only the API is outside the cluster's network. Otherwise etcd's two ports are as well.
        answers = sorted(answers_without_a_certificate(address.port) for address in addresses)
        assert answers == ([""] * 2 if user or os.geteuid() else []) + ["HTTP/1.0 403"]
        if not (user or os.geteuid()):  # their sockets, of any family, are in networks and mounts of their own
            for program, kind in product(("etcd", "kubelet", "containerd"), ("net", "mnt")):
                pid = host.component(cache, program).pid
                assert not Path(f"/proc/{pid}/ns/{kind}").samefile(f"/proc/self/ns/{kind}"), (program, kind)
        (folder,) = cache.glob("clusters/*")
        for path in [folder, folder / "kubeconfig", *folder.glob("pki/*")]:
            assert not path.stat().st_mode & (stat.S_IRWXG | stat.S_IRWXO), path
    finally:
        assert run([*user, *KUBEMATRIX, "down", "--all"], tmp_path).status == 0


@needs_node
def test_clean_removes_the_cgroups_of_a_cluster_whose_guard_was_killed(tmp_path, cache):
    script = (
        "import os; from kubematrix import backends; from kubematrix.model.spec import Spec\n"
        f"access = backends.named('native').start(Spec(release={RELEASE!r}, nodes=0, controllers=False)).access\n"
        "print(access.name, flush=True); os.kill(int(access.details['guard']), 9); os._exit(0)"
    )
    name = run(["python", "-c", script], tmp_path).stdout.strip()
    assert host.cgroups_of({name})
    assert kubematrix("clean", cwd=tmp_path).stdout == f"removed {name}\n"
    host.assert_nothing_left(cache, [name])
