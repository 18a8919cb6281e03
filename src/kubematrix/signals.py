"""Ctrl-C and its kin end a run once. A further signal would only cut short a clean-up that has its own deadlines."""

import _thread
import signal
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType
from typing import Any

_CALLBACK_MODULES = ("importlib._bootstrap", "_frozen_importlib", "weakref", "_weakrefset")


class Interruption:
    def __init__(self) -> None:
        self.ending = False
        self._previous: dict[int, Any] = {}

    def install(self) -> None:
        if threading.current_thread() is not threading.main_thread():
            return
        numbers = [signal.SIGINT, signal.SIGTERM]
        if hasattr(signal, "SIGHUP") and signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # not under nohup
            numbers.append(signal.SIGHUP)
        self._previous = {number: signal.signal(number, self._interrupt) for number in numbers}

    def restore(self) -> None:
        for number, handler in self._previous.items():
            signal.signal(number, handler)

    def leave(self) -> None:
        """For a process that is about to exit. Python's own handler would answer a late signal with a traceback."""
        for number in self._previous:
            signal.signal(number, signal.SIG_DFL)

    @contextmanager
    def prevailing(self) -> Iterator[None]:
        """Ctrl-C also ends a worker that is starting, and execnet then raises EOFError in the interruption's place."""
        try:
            yield
        except Exception:
            if self.ending:
                raise KeyboardInterrupt from None
            raise

    def _interrupt(self, number: int, frame: FrameType | None) -> None:
        if self.ending:
            return
        if _would_be_lost(frame) and hasattr(signal, "pthread_kill"):
            _thread.start_new_thread(_send_again, (threading.get_ident(), number))  # threading's locks may be held
            return
        self.ending = True
        raise KeyboardInterrupt(signal.Signals(number).name)


def _would_be_lost(frame: FrameType | None) -> bool:
    """Python drops an exception in a finalizer or a weak reference's callback. In importlib's, a lock stays held."""
    if frame and frame.f_globals.get("__name__") in _CALLBACK_MODULES:
        return True
    while frame and frame.f_code.co_name != "__del__":
        frame = frame.f_back
    return frame is not None


def _send_again(thread: int, number: int) -> None:
    time.sleep(0.01)
    signal.pthread_kill(thread, number)


@contextmanager
def postponed() -> Iterator[None]:
    """For a short step of the main thread that must not be left half done. A signal takes effect after it."""
    arrived: list[int] = []
    numbers = (signal.SIGINT, signal.SIGTERM) if threading.current_thread() is threading.main_thread() else ()
    previous = {number: signal.signal(number, lambda number, _: arrived.append(number)) for number in numbers}
    try:
        yield
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)
        if arrived:
            signal.raise_signal(arrived[0])
