"""Hosts unlike the one that the tests run on: a company's authority, no home to write to, another system."""

import hashlib
import io
import json
import os
import signal
import socket
import ssl
import sys
import tarfile

import psutil
import pytest

from kubematrix import backends
from kubematrix.backends import kernel
from kubematrix.backends.certificates import Authority
from kubematrix.backends.existing.connection import ContextApi
from kubematrix.backends.existing.kubeconfig import read_context
from kubematrix.backends.native.control import Sandbox
from kubematrix.binaries import conda, download
from kubematrix.model.errors import KubematrixError
from kubematrix.model.needs import unmet
from kubematrix.model.versions import Version
from tests.support.mirror import Mirror
from tests.support.product import kubematrix, run

pytestmark = pytest.mark.usefixtures("empty_cache")

# The standard library and our dependencies are loaded first, as they have their own ways on each system.
WITHOUT_UNIX = """
import os, shutil, signal, socket, sys, unittest.mock
import asyncio, filelock, platformdirs, pytest, urllib3, websocket
sys.modules.update(dict.fromkeys(["fcntl", "grp", "pwd", "resource", "termios"]))
for module, names in {
    os: "fchmod fork geteuid getuid killpg O_PATH pidfd_open sched_getaffinity",
    signal: "alarm SIGALRM SIGHUP SIGKILL SIGSTOP",
    socket: "AF_UNIX",
}.items():
    for name in names.split():
        vars(module).pop(name, None)
sys.platform, shutil._winapi = "win32", unittest.mock.Mock()  # shutil.which asks it from Python 3.12

from importlib import import_module
from kubematrix import backends, cli
from kubematrix.backends.base import BackendOptions
from kubematrix.model.errors import KubematrixError
for command in cli.COMMANDS:
    cli._module(command)
for name in ("plugin.activation", "plugin.controller", "plugin.distributed", "plugin.worker", "backends.cleaning"):
    import_module(f"kubematrix.{name}")
for name in backends.NAMES:
    try:
        backends.choose(name, BackendOptions())
    except KubematrixError as error:
        print(error)
"""


@pytest.fixture
def company(tmp_path, monkeypatch):
    """A mirror whose certificate only the authority in company.pem vouches for."""
    authority = Authority("company")
    identity = authority.issue("mirror", hosts=["127.0.0.1"])
    (tmp_path / "company.pem").write_text(authority.identity.certificate)
    (tmp_path / "server.pem").write_text(identity.certificate + identity.key)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(tmp_path / "server.pem")
    mirror = Mirror()
    mirror._server.socket = tls.wrap_socket(mirror._server.socket, server_side=True)
    mirror.url = mirror.url.replace("http:", "https:")
    monkeypatch.setattr(download, "ATTEMPTS", 1)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with mirror:
        yield mirror


def official(mirror, _):
    mirror.files["/file"] = b"whole"
    assert download.fetch_text(f"{mirror.url}/file") == "whole"


def from_conda(mirror, folder):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w:bz2") as tar:
        tar.addfile(tarfile.TarInfo("bin/program"))
    content = mirror.files["/a-1-0.tar.bz2"] = buffer.getvalue()
    digest = hashlib.sha256(content).hexdigest()
    conda.unpack(conda.Package("a", "1", f"{mirror.url}/a-1-0.tar.bz2", digest, len(content)), folder)
    assert (folder / "bin/program").exists()


def remote_cluster(mirror, folder):
    mirror.files["/version"] = b'{"gitVersion": "v1.33.4-eks-abc", "minor": "33+"}'
    kubeconfig = {
        "current-context": "theirs",
        "contexts": [{"name": "theirs", "context": {"cluster": "theirs", "user": "me"}}],
        "clusters": [{"name": "theirs", "cluster": {"server": mirror.url}}],
        "users": [{"name": "me", "user": {"token": "made-up"}}],
    }
    (folder / "kubeconfig").write_text(json.dumps(kubeconfig))
    assert str(ContextApi(read_context([folder / "kubeconfig"])).version()) == "1.33.4-eks-abc"


@pytest.mark.parametrize("reach", [official, from_conda, remote_cluster])
def test_a_companys_authority_is_trusted_only_through_ssl_cert_file(company, tmp_path, monkeypatch, reach):
    with pytest.raises(KubematrixError):
        reach(company, tmp_path)
    assert company.requests == []
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "company.pem"))
    reach(company, tmp_path)


def test_with_no_home_to_write_to_it_says_what_to_set(tmp_path):
    (tmp_path / "home").touch()  # a file, as a read-only folder would not stop root
    env = {"HOME": str(tmp_path / "home"), "XDG_CACHE_HOME": "", "KUBEMATRIX_CACHE": ""}
    done = kubematrix("run", "--k8s-version=1.34", cwd=tmp_path, env=env)
    assert (done.status, done.output.count("\n")) == (2, 1), done
    assert "Set KUBEMATRIX_CACHE" in done.stderr


def test_all_loads_without_unix_and_only_native_blames_the_system(tmp_path):
    done = run([sys.executable, "-c", WITHOUT_UNIX], tmp_path, env={"PATH": str(tmp_path)})
    assert done.status == 0, done
    assert done.stdout.count("Linux only") == 1, done


@pytest.mark.parametrize(("v2", "minor", "runs"), [(True, 18, False), (True, 19, True), (False, 18, True)])
def test_a_kubelet_from_before_cgroup_v2_is_an_unmet_need(monkeypatch, v2, minor, runs):
    monkeypatch.setattr(kernel, "has_cgroup_v2", lambda: v2)
    reason = unmet(["node"], backends.named("native").lacks_on(Version(1, minor, 0)), nodes=1)
    assert reason is None if runs else "predates cgroup v2" in reason


def test_a_cluster_ends_on_a_python_that_was_built_without_pidfd(tmp_path, monkeypatch):
    monkeypatch.delattr(os, "pidfd_open", raising=False)
    monkeypatch.delattr(signal, "pidfd_send_signal", raising=False)
    sandbox = Sandbox(tmp_path)
    with socket.socket() as listener:
        guard = sandbox.launch({"isolated": False, "cgroups": []}, listener)
    sandbox.end(guard)
    assert not psutil.pid_exists(guard)
