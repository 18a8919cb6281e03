import ctypes
import os
import sys

import pytest

from kubematrix import cli
from kubematrix.backends import concurrency, inotify

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="inotify is Linux's")


@pytest.fixture
def limit(tmp_path, monkeypatch):
    """A large host with these limits, of which 8 instances are in use."""
    monkeypatch.setattr(inotify, "_SYSCTLS", tmp_path)
    monkeypatch.setattr(inotify, "_in_use", lambda: inotify.Amount(8, 100))
    monkeypatch.setattr(concurrency, "cores", lambda: 64)
    monkeypatch.setattr(concurrency, "free_memory", lambda: 2**40)

    def limit(instances, watches=8192, cgroup_v2=False):
        monkeypatch.setattr(inotify, "has_cgroup_v2", lambda: cgroup_v2)
        (tmp_path / "fs/inotify").mkdir(parents=True, exist_ok=True)
        (tmp_path / "fs/inotify/max_user_instances").write_text(f"{instances}\n")
        (tmp_path / "fs/inotify/max_user_watches").write_text(f"{watches}\n")

    return limit


@pytest.mark.parametrize(
    ("limits", "native", "kind"),
    [((128,), 6, 4), ((128, 8192, True), 4, 1), ((1024, 524288, True), 8, 8), ((1024, 2100), 4, 2), ((8,), 1, 1)],
)
def test_no_more_clusters_run_than_the_limits_allow_unless_asked(limit, limits, native, kind):
    assert concurrency.most_clusters("native", None) == 8  # no limits to read
    limit(*limits)
    assert [concurrency.most_clusters(backend, None) for backend in ("native", "kind")] == [native, kind]
    assert concurrency.most_clusters("native", 7) == 7


def test_a_failed_start_names_the_limits_only_if_they_may_be_its_cause(limit):
    limit(128)
    assert inotify.advice("native", "unknown flag: --old") == ""
    assert inotify.REMEDY in inotify.advice("native", "error creating fsnotify watcher: too many open files")
    limit(16)
    assert "max_user_instances is 16" in inotify.advice("native", "no node became ready")


def test_doctor_names_both_limits(limit, capsys):
    limit(128)
    cli.main(["doctor"])
    said = capsys.readouterr().out
    assert "fs.inotify.max_user_instances is 128 and fs.inotify.max_user_watches is 8192" in said
    assert "room for 6 of native's clusters" in said


def test_what_this_user_holds_is_counted(tmp_path):
    libc = ctypes.CDLL(None)
    handles = [libc.inotify_init() for _ in range(3)]
    try:
        assert all(libc.inotify_add_watch(handle, bytes(tmp_path), 2) > 0 for handle in handles)
        assert min(inotify._in_use()) >= 3
    finally:
        for handle in handles:
            os.close(handle)
