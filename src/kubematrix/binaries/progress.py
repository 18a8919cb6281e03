"""Progress of downloads: bars on a terminal, plain lines in a log."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.console import Console

Advance = Callable[[int], None]
scope: ContextVar[threading.Event | None] = ContextVar("scope", default=None)
"""In a pool's thread: the event that is set when that pool closes."""


class _Cancelled(threading.Event):
    def is_set(self) -> bool:
        return threading.Event.is_set(scope.get() or self)

    def wait(self, timeout: float | None = None) -> bool:
        return threading.Event.wait(scope.get() or self, timeout)


cancelled: threading.Event = _Cancelled()
"""Whether this thread's download is no longer wanted, so that it doesn't hold up the exit."""


def stop_if_cancelled() -> None:
    if cancelled.is_set():
        raise InterruptedError("the run has ended")


class Meter:
    """Shows downloads on a console. A run that draws the terminal itself installs its own with `use`."""

    def __init__(self, console: "Console | None" = None) -> None:
        from rich.console import Console
        from rich.progress import BarColumn, DownloadColumn, Progress, TextColumn

        self.console = console or Console(stderr=True)
        label = TextColumn("{task.description}", markup=False)
        self.bars = Progress(
            label,
            BarColumn(),
            DownloadColumn(),
            console=self.console,
            transient=True,
            redirect_stdout=False,
            redirect_stderr=False,
        )
        self._lock = threading.Lock()

    @contextmanager
    def track(self, label: str, total: int | None) -> Iterator[Advance]:
        with self._lock:
            task = self.bars.add_task(f"fetching {label}", total=total)
            self._began(label, total)
        try:
            yield lambda size: self.bars.advance(task, size)
        finally:
            with self._lock:
                self.bars.remove_task(task)
                if not self.bars.tasks and self.bars.live.is_started:
                    self.bars.stop()

    def _began(self, label: str, total: int | None) -> None:
        if self.console.is_terminal:
            self.bars.start()
        else:
            self.console.out(f"fetching {label}" + (f" ({total / 2**20:.0f} MiB)" if total else ""), highlight=False)


_meter: Meter | None = None


def use(meter: Meter | None) -> None:
    global _meter
    _meter = meter


@contextmanager
def fetching(label: str, total: int | None = None) -> Iterator[Advance]:
    """Yields the function to call with the size of each piece that arrives."""
    global _meter
    _meter = _meter or Meter()
    with _meter.track(label, total) as advance:

        def advance_unless_cancelled(size: int) -> None:
            stop_if_cancelled()
            advance(size)

        yield advance_unless_cancelled
