"""A test's report of what it saw."""

from typing import Any

from kubematrix.model.affects import Subject
from kubematrix.model.behaviours import Side
from kubematrix.testing.cluster import Cluster


class Observed:
    """A test ends by saying which side it saw. The harness compares that with the timeline."""

    def __init__(self, cluster: Cluster) -> None:
        self._cluster = cluster
        self.side: Side | None = None
        self.partly_present = False
        self.hit: list[Subject] = []
        self.controls: list[Subject] = []

    def present(self, how: str = "") -> None:
        """The whole effect was seen."""
        self._report("present", how)

    def absent(self, how: str = "") -> None:
        """The specific old behaviour was seen."""
        self._report("absent", how)

    def present_so_far(self, *rest_needs: str) -> None:
        """The API side is present, and the effect takes these needs. If they are unmet, the cell is `not-run`.

        Where the behaviour should be absent, what was seen so far already fails the cell.
        """
        self.partly_present = True
        self.note("the API side is present")
        self._cluster.require(*rest_needs)

    def affected(self, *subjects: Subject, control: Subject) -> None:
        """Names the objects or commands that show the change, for the harness to hold `affects` against."""
        self.hit += subjects
        self.controls.append(control)

    def note(self, title: str, detail: Any = "") -> None:
        """Adds a line to the cell's evidence."""
        self._cluster.api.recorder.add("note", title, detail)

    def _report(self, side: Side, how: str) -> None:
        if self.side not in (None, side):
            raise RuntimeError("the test reported both sides. Return after observed.absent().")
        self.side = side
        self.note(f"observed {side}: {how}" if how else f"observed {side}")
