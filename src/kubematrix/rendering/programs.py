"""Runs helm and kustomize."""

import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path

from kubematrix import process
from kubematrix.model.deadlines import scaled

_SECONDS = 300


class RenderFailed(Exception):
    """In the program's own words."""


def output_of(command: Sequence[str | Path], env: Mapping[str, str] | None = None) -> str:
    try:
        done = process.run(command, seconds=scaled(_SECONDS), env=env)
    except subprocess.TimeoutExpired:
        raise RenderFailed(f"it took more than {scaled(_SECONDS):g} s") from None
    if done.returncode:
        said = done.stderr.partition("Error: ")[2] or done.stderr
        raise RenderFailed(" ".join(said.partition("Use --debug flag")[0].split()).rstrip("."))
    return done.stdout
