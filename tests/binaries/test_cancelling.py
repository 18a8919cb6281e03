"""The end of a run waits for no download, unpacking or lock. Without the cancellation, none of these would end."""

import os
import sys
import threading

import psutil
import pytest

from kubematrix.backends.pool import Pool
from kubematrix.binaries import cache, conda
from kubematrix.binaries.children import run_while_wanted
from kubematrix.client.waiting import poll
from tests.backends.test_pool import SPEC, Stub

pytestmark = pytest.mark.usefixtures("empty_cache")


def problems_of_closing(prepare, has_begun):
    backend = Stub()
    backend.prepare = lambda spec: prepare()
    with Pool(backend) as pool:
        pool.prefetch([SPEC])
        poll("the work to begin", has_begun, seconds=60)
    return pool.problems


def test_an_archive_that_is_being_unpacked(tmp_path, monkeypatch):
    monkeypatch.setattr(conda, "_download", lambda wanted, archive: os.mkfifo(archive))  # it never comes to its end
    package = conda.Package("tool", "1", "tool-1-0.tar.bz2", "", 0)
    before = set(psutil.Process().children())

    def unpackers():
        return set(psutil.Process().children()) - before

    assert (
        problems_of_closing(lambda: cache.entry("tool", lambda folder: conda.unpack(package, folder)), unpackers) == []
    )
    assert (unpackers(), list(tmp_path.glob("cache/programs/*"))) == (set(), [])


def test_an_entry_that_another_run_is_filling():
    begun = threading.Event()

    def prepare():
        begun.set()
        cache.entry("tool", pytest.fail)

    with cache._lock("tool", 0):
        assert problems_of_closing(prepare, begun.is_set) == []


def test_a_program_that_is_still_wanted_gives_all_its_output():
    script = "import sys, time; print('a', flush=True); time.sleep(0.3); sys.exit('b')"
    done = run_while_wanted([sys.executable, "-S", "-c", script], seconds=60)
    assert (done.returncode, done.stdout, done.stderr) == (1, "a\n", "b\n")
