"""The one holder of clusters. The back end is a stub."""

import signal
import threading
from unittest.mock import Mock

import pytest

from kubematrix import backends
from kubematrix.backends.base import Access
from kubematrix.backends.native import NativeBackend
from kubematrix.backends.pool import Pool
from kubematrix.binaries import progress
from kubematrix.model import needs
from kubematrix.model.errors import ClusterError
from kubematrix.model.spec import Spec

SPEC = Spec(release="1.34.1")
pytestmark = pytest.mark.usefixtures("empty_cache")


class Stub(NativeBackend):
    def __init__(self):
        super().__init__(None)
        self.made, self.most = [], 0

    def prepare(self, spec):
        pass

    def start(self, spec):
        assert not self.cancelled.is_set()
        access = Access(
            name=f"kubematrix-{id(cluster := Mock())}", backend="native", spec=spec, folder="", kubeconfig=""
        )
        cluster.access = access
        self.made.append(cluster)
        self.most = max(self.most, sum(not one.stop.called for one in self.made))
        return cluster


def test_the_limit_holds_and_equal_specs_get_a_cluster_each():
    backend, together = Stub(), threading.Barrier(2, timeout=60)
    with Pool(limit=2) as pool:
        assert (
            sorted(one.result() for one in pool.map(lambda _: together.wait(), [(backend, SPEC)] * 6))
            == [0] * 3 + [1] * 3
        )
    assert (backend.most, [one.stop.call_count for one in backend.made]) == (2, [1] * 6)


def test_only_a_cluster_on_which_something_failed_is_kept_and_leaves_logs(tmp_path):
    backend = Stub()
    with Pool(keep=True, logs=tmp_path / "logs") as pool:
        with pool.lease(backend, SPEC):
            pass
        with pytest.raises(ClusterError), pool.lease(backend, SPEC):
            raise ClusterError
        with pytest.raises(KeyboardInterrupt), pool.lease(backend, SPEC):
            raise KeyboardInterrupt
    fates = [(one.keep.called, one.stop.called, one.export_logs.called) for one in backend.made]
    assert fates == [(False, True, False), (True, False, True), (False, True, False)]
    backend.made[1].export_logs.assert_called_with(tmp_path / "logs" / pool.kept[0].name)


def test_closing_a_pool_cancels_its_own_work_and_no_others():
    backend, at_work, first_closed = Stub(), threading.Barrier(3, timeout=60), threading.Event()

    def work(until):
        return lambda _: (at_work.wait(), until.wait(60), progress.cancelled.is_set())[2]

    with Pool() as second:
        with Pool(limit=1) as first:
            ours = first.map(work(progress.cancelled), [(backend, SPEC)] * 2)
            (theirs,) = second.map(work(first_closed), [(backend, SPEC)])
            at_work.wait()
        first_closed.set()
        assert theirs.result() is False
        assert second.map(lambda _: "again", [(backend, SPEC)])[0].result() == "again"
    assert {repr(one.exception() or one.result())[:12] for one in ours} == {"True", "ClusterError"}
    assert [one.stop.call_count for one in backend.made] == [1] * 3


def test_ctrl_c_while_logs_are_saved_still_ends_the_cluster(tmp_path, request):
    before = signal.signal(signal.SIGUSR1, signal.default_int_handler)
    request.addfinalizer(lambda: signal.signal(signal.SIGUSR1, before))
    backend, interrupted = Stub(), threading.Event()

    def export_logs(_):
        signal.pthread_kill(threading.main_thread().ident, signal.SIGUSR1)
        interrupted.wait(60)

    with Pool(logs=tmp_path) as pool:
        with pytest.raises(KeyboardInterrupt), pool.lease(backend, SPEC) as lease:
            lease.failed, lease.cluster.export_logs = True, export_logs
        interrupted.set()
    assert backend.made[0].stop.call_count == 1


def test_a_new_need_is_unmet_until_a_back_end_examines_it(monkeypatch):
    monkeypatch.setitem(needs.NEEDS, "gpu", "a GPU")
    assert "can't tell" in backends.named("native").lacks()["gpu"]
