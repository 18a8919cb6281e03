"""A whole diff: reads or observes both sides, and compares them."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from kubematrix.backends.pool import Pool
from kubematrix.diff import behaviours, sources
from kubematrix.diff.compare import compare
from kubematrix.diff.model import Diff, Side
from kubematrix.diff.sources import Live
from kubematrix.model.errors import InputError
from kubematrix.model.versions import Version
from kubematrix.options.settings import check_setup
from kubematrix.options.values import Options

_OF_EVERY_RUN = ("behaviour", "tag", "changed", "feature_gates", "component_flag", "keep", "max_clusters", "timeout")
"""The others concern a side's back end."""


class Comparison:
    def __init__(self, words: Sequence[str], options: Options, *, with_behaviours: bool = True) -> None:
        """`words` name two sides, or one file that holds two. Bad input raises here, before any cluster starts."""
        _check_options(words, options, with_behaviours)
        found: Sequence[Live | Side] = (
            [sources.source_of(word, options, with_nodes=with_behaviours) for word in words]
            if len(words) > 1
            else sources.both_sides_of(words[0])
        )
        self._options, self._sides = options, [one.side if isinstance(one, Live) else one for one in found]
        self._live, stored = [one for one in found if isinstance(one, Live)], [o for o in found if isinstance(o, Side)]
        if options.changed and stored:
            raise InputError("--k8s-changed chooses what to run, and a stored side has run. Leave it out.")
        for side in stored:
            if not with_behaviours:
                side.behaviours = None
            sources.narrow(side, list(options.behaviour), options.tag)
        self._with_snapshots = all(side.snapshot for side in stored)
        self._with_behaviours = with_behaviours and all(side.behaviours is not None for side in stored)
        if not (self._with_snapshots or self._with_behaviours):
            raise InputError(
                "there is nothing to compare: results.json holds only behaviours, which --no-behaviours leaves out. "
                "For the discovered part, name versions, or what kubematrix diff --json printed."
            )
        for source in self._live:
            check_setup(source.backend, options.setup, [Version.parse(source.side.version)])
        if self._live and (options.behaviour or options.tag or options.changed):
            from kubematrix.catalogue.bundled import selected

            selected(options.behaviour, options.tag, changed=options.changed)

    def run(self, pool: Pool, folder: Path) -> Diff:
        """The reports of the behaviours' runs go below `folder`."""
        if self._live and self._with_snapshots:
            from kubematrix.diff.discover import take_snapshots

            take_snapshots(self._live, self._options.setup, pool)
        if self._live and self._with_behaviours:
            own: dict[str, Any] = {key: getattr(self._options, key) for key in _OF_EVERY_RUN}
            behaviours.run_behaviours(self._live, Options(**own).to_argv(), folder)
        diff = compare(*self._sides)
        if span := self._options.changed:
            diff.notes.append(f"Only the behaviours that should differ in {span} ran, so no regression could show.")
        return diff


def _check_options(words: Sequence[str], options: Options, with_behaviours: bool) -> None:
    if options.binaries and "binaries" not in words:
        raise InputError(
            "to compare your own build, name it as a side: kubematrix diff 1.34 binaries --k8s-binaries DIR"
        )
    if options.context and "existing" not in words:
        raise InputError("to compare your own cluster, name it as a side: kubematrix diff 1.34 existing")
    if (options.behaviour or options.tag or options.changed) and not with_behaviours:
        raise InputError("one option chooses behaviours, and --no-behaviours leaves them out. Keep one.")
