import signal
import threading
from types import SimpleNamespace

import pytest

from kubematrix.check.runner import spec_for
from kubematrix.check.scan import Scan
from kubematrix.client.reply import Reply
from kubematrix.manifests import Manifest
from kubematrix.model.spec import Setup
from kubematrix.model.versions import Version


def test_the_users_disabled_plugins_are_added_to_ours():
    spec = spec_for("1.34.3", Setup(flags={"apiserver": {"disable-admission-plugins": "Priority", "v": "2"}}))
    assert spec.setup.flags["apiserver"] == {"disable-admission-plugins": "ServiceAccount,Priority", "v": "2"}


def test_an_interrupt_does_not_wait_for_a_server_that_hangs():
    released, answered = threading.Event(), threading.Event()

    def hang(method, path, *_, **__):
        signal.pthread_kill(threading.main_thread().ident, signal.SIGUSR1)
        released.wait(5)
        answered.set()
        return Reply(method, path, 503, {}, b"")

    served = b'{"resources": [{"kind": "Pod", "name": "pods", "namespaced": true}]}'
    api = SimpleNamespace(get=lambda path: Reply("GET", path, 200, {}, served), request=hang)
    api.quiet = api
    survey = Scan(api, Version(1, 34, 3), own_server=False, namespace="default")
    before = signal.signal(signal.SIGUSR1, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            survey.run([Manifest("a.yaml", 1, {"apiVersion": "v1", "kind": "Pod"})])
        assert not answered.is_set()
    finally:
        released.set()
        signal.signal(signal.SIGUSR1, before)
