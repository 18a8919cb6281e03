"""Runs the product as a user does: in a process of its own."""

import json
import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest

from kubematrix import backends

ROOT = Path(__file__).parents[2]
KUBEMATRIX = [sys.executable, "-m", "kubematrix"]
NEIGHBOURS = ("pytest_cov", "rerunfailures", "timeout", "asyncio")
"""Plugins that only the sample of pytest's habits wants. Elsewhere they would just slow each process's start."""
PYTEST = [sys.executable, "-m", "pytest", *(f"-pno:{name}" for name in ("hypothesispytest", *NEIGHBOURS))]
SIX = (
    "config/immutable-configmap,networking/endpoint-slices,networking/relaxed-dns-search,networking/service-cidr,"
    "workloads/job-pod-replacement-policy,workloads/sleep-hook"
)

needs_node = pytest.mark.skipif("node" in backends.named("native").lacks(), reason="a native node needs root")


@dataclass
class Run:
    status: int
    stdout: str
    stderr: str
    folder: Path

    @property
    def output(self):
        return self.stdout + self.stderr

    @property
    def results(self):
        return json.loads((self.folder / "reports/results.json").read_text())

    @property
    def cells(self):
        """By behaviour and minor: the side for a pass, the outcome otherwise."""
        return {
            (cell["behaviour"], ".".join(cell["version"].split(".")[:2])): (
                cell["observed"] if cell["outcome"] == "pass" else cell["outcome"]
            )
            for cell in self.results["results"]
        }

    def __repr__(self):
        return f"exit {self.status}\n{self.output}"


def run(command, cwd, env=None, stdin="", seconds=900):
    done = subprocess.run(
        [str(word) for word in command],
        cwd=cwd,
        env=os.environ | (env or {}),
        input=stdin,
        capture_output=True,
        text=True,
        timeout=seconds,
    )
    return Run(done.returncode, done.stdout, done.stderr, Path(cwd))


def kubematrix(*arguments, cwd, **options):
    return run([*KUBEMATRIX, *arguments], cwd, **options)


def run_pytest(*arguments, cwd, **options):
    return run([*PYTEST, *arguments], cwd, **options)
