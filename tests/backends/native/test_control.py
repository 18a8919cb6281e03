import os
import subprocess
import sys

import pytest

from kubematrix.backends.native.control import _children

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")


def test_a_process_that_ends_during_the_search_does_not_stop_it(monkeypatch):
    def as_if_ending(call):
        """The kernel says ESRCH, not ENOENT, of a process that goes while its path is being walked."""

        def patched(path, *args, **options):
            if str(path).startswith(f"/proc/{os.getpid()}/"):
                raise ProcessLookupError
            return call(path, *args, **options)

        return patched

    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as child, monkeypatch.context() as patch:
        for name in ("os.stat", "os.lstat", "io.open"):
            module, function = name.split(".")
            patch.setattr(name, as_if_ending(getattr(sys.modules[module], function)))
        assert child.pid in _children(os.getpid())
