"""Runs share a machine: each has its own names and ports, and ends only what is its own or a dead run's."""

import socket
import subprocess
import sys
from contextlib import ExitStack
from unittest.mock import Mock

import pytest

from kubematrix import backends
from kubematrix.backends import registry
from kubematrix.backends.base import Access
from kubematrix.backends.cleaning import remove_abandoned
from kubematrix.model.spec import Spec

pytestmark = pytest.mark.usefixtures("empty_cache")
SPEC = Spec(release="1.34.3")
HOLD = (
    "import sys; from kubematrix.backends.registry import Claim, Spec\n"
    "claim = Claim(Spec(release='1.34.3')); print(claim.name, flush=True); sys.stdin.read()"
)


def claimed(backend="kind"):
    claim = registry.Claim(SPEC)
    claim.record(Access(name=claim.name, backend=backend, spec=SPEC, folder=str(claim.folder), kubeconfig=""))
    return claim


def test_only_a_dead_runs_cluster_is_removed(empty_cache, monkeypatch):
    stopped = []
    monkeypatch.setattr(backends, "attach", lambda access: Mock(stop=lambda: stopped.append(access.name)))
    live, kept, dead, remote = claimed(), claimed(), claimed(), claimed("existing")
    kept.keep()
    for claim in (kept, dead, remote):
        claim.release()
    (empty_cache / "clusters/theirs").mkdir()
    assert remove_abandoned().removed == stopped == [dead.name]
    assert {path.name for path in empty_cache.glob("clusters/*")} == {live.name, kept.name, remote.name, "theirs"}


def test_a_claim_ends_with_its_killed_owner():
    with subprocess.Popen([sys.executable, "-c", HOLD], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as owner:
        name = owner.stdout.readline().decode().strip()
        assert remove_abandoned().removed == []
        owner.kill()
    assert remove_abandoned().removed == [name]


@pytest.mark.parametrize("obstacle", [None, "no root"])
def test_a_native_clusters_ports_are_held_from_the_moment_they_are_chosen(tmp_path, obstacle):
    backend = backends.named("native")
    backend._obstacle = obstacle
    with ExitStack() as reserved:
        listener, layout = backend._lay_out(tmp_path, reserved)
        assert listener.getsockname() == ("127.0.0.1", layout.host_port)
        for port in [layout.host_port, *(layout.etcd_ports if obstacle else ())]:
            with socket.socket() as other, pytest.raises(OSError, match="in use"):
                other.bind(("127.0.0.1", port))
