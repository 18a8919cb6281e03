"""A pytest plugin that replaces the native back end's clusters by stand-ins, and records who does what."""

import os
import sys
import tempfile
from pathlib import Path
from unittest.mock import Mock

from kubematrix.backends.base import Access, RunningCluster
from kubematrix.backends.native import NativeBackend
from kubematrix.model.versions import Version

EVENTS = Path(os.environ["FAKE_NATIVE_EVENTS"])


def record(event):
    with EVENTS.open("a") as file:
        print(os.environ.get("PYTEST_XDIST_WORKER", "controller"), event, file=file)


class StandIn(RunningCluster):
    api = Mock(for_test=lambda recorder: Mock(recorder=recorder))

    def check_health(self):
        pass

    check_nodes = check_health

    def keep(self):
        record(f"keep {self.access.spec.release}")

    def stop(self):
        record(f"stop {self.access.spec.release}")


def resolve(_, wanted):
    record(f"resolve {wanted}")
    return Version(1, wanted.minor, 1)


def start(_, spec):
    record(f"start {spec.release}")
    name, folder = f"kubematrix-{spec.key}", tempfile.mkdtemp(dir=EVENTS.parent, prefix=".cluster-")
    return StandIn(Access(name=name, backend="native", spec=spec, folder=folder, kubeconfig=""))


def watch_the_kubeconfig(event, arguments):
    if event == "open" and str(arguments[0]) == os.environ["KUBECONFIG"]:
        record("open kubeconfig")


NativeBackend.resolve, NativeBackend.start = resolve, start
NativeBackend.attach = lambda _, access: StandIn(access)
NativeBackend.prepare = lambda *_: None
NativeBackend.lacks = lambda _: {}
sys.addaudithook(watch_the_kubeconfig)
