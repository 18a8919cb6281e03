"""A signal that comes where Python would drop its exception."""

import importlib._bootstrap
import signal
import time

import pytest

from kubematrix.signals import Interruption


class Finalized:
    def __del__(self):
        signal.raise_signal(signal.SIGTERM)


@pytest.mark.parametrize(
    "signalled",
    [Finalized, lambda: importlib._bootstrap._call_with_frames_removed(signal.raise_signal, signal.SIGTERM)],
    ids=["finalizer", "importlib"],
)
def test_it_takes_effect_just_afterwards(signalled):
    def work():
        signalled()
        steps.append("left it")
        time.sleep(30)

    steps, interruption = [], Interruption()
    interruption.install()
    try:
        with pytest.raises(KeyboardInterrupt):
            work()
    finally:
        interruption.restore()
    assert steps == ["left it"]
