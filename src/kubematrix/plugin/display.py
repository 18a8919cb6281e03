"""Progress: a live line for each version on a terminal, plain lines in a log."""

import os
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress

from rich.console import Console, RenderableType
from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.table import Table
from rich.text import Text

from kubematrix.binaries import progress
from kubematrix.model.results import OUTCOMES, ClusterRecord, Outcome, Result
from kubematrix.plugin.jobs import Job
from kubematrix.report.terminal import STYLES


class Display(progress.Meter):
    def __init__(self, *, enabled: bool, live: bool = True) -> None:
        """`live` allows lines that are drawn again and again, which would garble what tests print."""
        # A copy of standard output, because pytest redirects the original while a test runs.
        try:
            output = os.fdopen(os.dup(sys.stdout.fileno()), "w", encoding=sys.stdout.encoding, errors="replace")
        except (OSError, ValueError):
            output = None
        super().__init__(Console(file=output, soft_wrap=True, highlight=False, markup=False))
        self.enabled, self._output = enabled, output
        self._planned: Counter[str] = Counter()
        self._counts: dict[str, Counter[Outcome]] = defaultdict(Counter)
        self._clusters: dict[str, list[ClusterRecord]] = defaultdict(list)
        self._live: Live | None = None
        self._may_be_live = live
        self._held: list[str] | None = None

    def plan(self, jobs: list[Job], forecast: str | None = None) -> None:
        self._planned = Counter(job.column.version for job in jobs)
        if forecast:
            sys.stdout.flush()
            self.console.out(f"\n{forecast}")
        if self.enabled and jobs:
            sys.stdout.flush()
            self.console.line()
            if self.console.is_interactive and self._may_be_live:
                self._live = Live(
                    self, console=self.console, transient=True, redirect_stdout=False, redirect_stderr=False
                )
                self._live.start()

    def cluster(self, record: ClusterRecord) -> None:
        if not any(known is record for known in self._clusters[record.version]):
            self._clusters[record.version].append(record)
        elif record.error:
            self._line(f"{record.version}: a cluster failed to start")
        else:
            self._line(f"{record.version}: {record.backend} cluster ready in {record.ready_seconds:.1f} s")

    def result(self, result: Result, replaces: Result | None) -> None:
        counts = self._counts[result.version]
        counts[result.outcome] += 1
        if replaces:
            counts[replaces.outcome] -= 1
        seen = f" ({result.observed})" if result.observed else ""
        self._line(f"{result.version}: {result.behaviour} {result.outcome}{seen} in {result.seconds:.1f} s")

    def withdraw(self, result: Result) -> None:
        self._counts[result.version][result.outcome] -= 1

    def hold(self) -> None:
        """Keeps the lines back while a debugger has the terminal. They are plain from then on."""
        live, self._live, self._held = self._live, None, self._held or []
        if live:
            live.stop()

    def resume(self) -> None:
        held, self._held = self._held, None
        for line in held or ():
            self._line(line)

    def write(self, text: str) -> None:
        with suppress(OSError, ValueError):  # the run has ended meanwhile
            self.console.file.write(text)
            self.console.file.flush()

    def close(self) -> None:
        if self._live:
            self._live.stop()
        self.enabled, self._live = False, None
        progress.use(None)
        if self._output:
            with suppress(OSError):
                self._output.close()

    def __rich_console__(self, *_: object) -> Iterator[RenderableType]:
        table = Table.grid(padding=(0, 2))
        for version, planned in self._planned.items():
            counts = self._counts[version]
            tally = Text(" ").join(Text(f"{counts[name]} {name}", STYLES[name]) for name in OUTCOMES if counts[name])
            bar = ProgressBar(planned, counts.total(), width=24)
            table.add_row(version, bar, f"{counts.total()}/{planned}", self._state(version), tally)
        yield table
        yield self.bars.get_renderable()

    def _state(self, version: str) -> str:
        if self._counts[version].total() >= self._planned[version]:
            return "done"
        live = [record for record in self._clusters[version] if record.stopped is None and not record.error]
        return "testing" if any(record.ready_seconds for record in live) else "starting" if live else "waiting"

    def _began(self, label: str, total: int | None) -> None:
        if not self._live:
            super()._began(label, total)

    def _line(self, text: str) -> None:
        if (held := self._held) is not None:
            held.append(text)
        elif self.enabled and not self._live:
            self.console.out(text)
