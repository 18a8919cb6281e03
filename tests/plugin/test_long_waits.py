"""A row that waits for minutes gets a quicker setting where it can, and is opt-in elsewhere."""

import json
from types import SimpleNamespace

import pytest

from kubematrix.backends.base import BackendOptions
from kubematrix.backends.existing import ExistingBackend
from kubematrix.backends.kind import KindBackend
from kubematrix.backends.native import NativeBackend
from kubematrix.catalogue.marker import declaration
from kubematrix.client.reply import Reply
from kubematrix.model.results import Column
from kubematrix.model.spec import Setup
from kubematrix.options import settings
from kubematrix.options.values import Options
from kubematrix.plugin.jobs import make_job

QUICK = Setup(flags={"apiserver": {"etcd-compaction-interval": "2s"}})


def job(lacks, needs="long-waits"):
    declared = declaration(pytest.mark.behaviour("area/slow", needs=needs, setup=QUICK).mark, job, "test", True)
    return make_job("test", declared, Column(version="1.34.3", requested="1.34", backend="any"), Setup(), lacks)


def existing(options):
    """On a cluster that gives its version to every request."""
    reply = Reply("GET", "/", 200, {}, json.dumps({"gitVersion": "v1.34.3"}).encode())
    backend, api = ExistingBackend(options), SimpleNamespace(get=lambda path, **_: reply)
    backend._api = SimpleNamespace(quiet=api, context=None, endpoint=SimpleNamespace(proxy=None))
    return backend


@pytest.mark.parametrize("backend", [NativeBackend, KindBackend])
def test_our_own_clusters_get_the_quicker_setting(backend):
    spec = job(backend(BackendOptions())._unexamined()).spec
    assert (spec.setup, spec.nodes) == (QUICK, 0)


def test_an_existing_cluster_is_not_waited_for_unasked():
    held = job(existing(BackendOptions()).lacks())
    assert held.spec is None and "Add --k8s-allow-long-waits" in held.obstacle


def test_when_asked_it_runs_there_without_the_setting():
    lacks = existing(BackendOptions(allow_long_waits=True)).lacks()
    assert job(lacks).spec.setup == Setup()
    assert "run already" in job(lacks, needs=()).obstacle, "any other row's setup is more than a shortcut"


@pytest.mark.parametrize(
    ("given", "seconds"),
    [({}, 300), ({"allow_long_waits": True}, 1200), ({"allow_long_waits": True, "timeout": 9}, 9)],
)
def test_the_deadline_leaves_room_for_the_wait(monkeypatch, given, seconds):
    monkeypatch.setattr(settings.backends, "choose", lambda name, options: existing(options))
    assert settings.resolve(Options(backend="existing", **given))[0].timeout == seconds
