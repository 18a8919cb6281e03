"""One run of the product with a fault in it, and the rules that must hold whatever the fault."""

import json
import os
import subprocess
import time
from contextlib import suppress
from typing import ClassVar

import psutil

from kubematrix.client.waiting import poll
from kubematrix.report import store
from tests.support import host
from tests.support.product import KUBEMATRIX, run

RELEASE = "1.34.3"
BEHAVIOURS = ["config/immutable-configmap", "networking/endpoint-slices", "networking/relaxed-dns-search"]
DEADLINE_SECONDS = 400
OLDER = "an older run's report"


class Trial:
    PHASES: ClassVar = {"launch": 1.5, "start": 4.0, "tests": 4.0, "teardown": 0.3, "report": 0.2}
    """Each with the most seconds into it at which a fault comes."""
    BUSY = ("start", "tests")
    """The phases in which a cluster runs."""

    def __init__(self, folder, backend="native", shared=("programs", "listings")):
        self.folder, self.backend = folder, backend
        self.cache = host.private_cache(folder / "cache", shared)
        self.report = folder / "reports"
        (folder / "tmp").mkdir()
        self.env = {"KUBEMATRIX_CACHE": str(self.cache), "TMPDIR": str(folder / "tmp")}
        self.cluster_names = set()
        self.process, self.moment = None, time.monotonic()

    def start(self, workers=3, report=None):
        self.report = report or self.report
        options = [f"--k8s-version={RELEASE}", f"--k8s-backend={self.backend}", f"--k8s-report={self.report}"]
        options += [f"--k8s-behaviour={','.join(BEHAVIOURS)}", f"-n{workers}"]
        self.launch(["run", *options], ["results.json", "index.html"])

    def launch(self, arguments, files):
        """Returns once the run has taken over its report folder, which held an older report in `files`."""
        self.report.mkdir(exist_ok=True)
        for name in files:
            (self.report / name).write_text(OLDER)
        self.log = self.folder / f"{self.report.name}.log"
        with self.log.open("w") as log:
            self.process = subprocess.Popen(
                [*KUBEMATRIX, *arguments],
                cwd=self.folder,
                env=os.environ | self.env,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        self.wait_until("the older report to go", lambda: OLDER not in map(self._read, files))

    def wait_until(self, what, happened):
        """False if the run ended first."""

        def look():
            self.cluster_names |= {path.name for path in self.cache.glob("clusters/*")}
            return happened() or self.process.poll() is not None

        poll(what, look, seconds=DEADLINE_SECONDS, longest_pause=0.05)
        return self.process.poll() is None

    def signs(self):
        """By phase, whether it has begun."""
        signs = {
            "launch": lambda: True,
            "start": lambda: self.cluster_names,
            "tests": lambda: "cluster ready" in self.log.read_text(),
            "teardown": lambda: self.log.read_text().count(f"{RELEASE}: ") > len(BEHAVIOURS),
            "report": lambda: signs["teardown"]() and not list(self.cache.glob("clusters/*")),
        }
        return signs

    def reach(self, phase, delay):
        """Waits for `delay` seconds into a phase of the run. False if it ended first."""
        self.wait_until(f"the phase {phase}", self.signs()[phase])
        self.moment = moment = time.monotonic() + delay
        return self.wait_until("the moment", lambda: time.monotonic() >= moment)

    def workers(self):
        with suppress(psutil.Error):
            return [child for child in psutil.Process(self.process.pid).children() if "-u" in child.cmdline()]
        return []

    def judge(self, *, killed=False, disk_full=False):
        """Asserts every rule, and returns the exit status with the cells' outcomes."""
        self.wait_until("the run to end", lambda: False)
        status, output = self.process.returncode, self.log.read_text()
        assert "INTERNALERROR" not in output, output
        assert OLDER not in (self._read("results.json"), self._read("index.html"))
        cells = []
        if (self.report / "results.json").exists():
            results = store.load(self.report / "results.json")
            cells = results.results
            assert not results.complete or len(cells) == len(BEHAVIOURS), output
            assert results.complete or status != 0, output
        else:
            assert (killed or disk_full) and status != 0, output
        for cell in cells:
            assert cell.outcome in ("pass", "error"), f"a fault was blamed on Kubernetes: {cell.reason}"
            if cell.outcome == "pass":
                assert any(entry.title.startswith("observed present") for entry in cell.evidence)
        if status == 0:
            assert [cell.outcome for cell in cells] == ["pass"] * len(BEHAVIOURS), output
        if page := self._read("index.html"):
            assert page.rstrip().endswith("</html>"), "the page is half-written"
        if not killed:
            assert not list(self.report.glob(".*.partial"))
        return status, sorted(cell.outcome for cell in cells)

    def assert_no_leak(self, *, killed=False):
        if killed:
            poll("the processes to end", lambda: host.processes_of(self.cache), lambda found: not found, seconds=60)
            self.tidy()
        host.assert_nothing_left(self.cache, self.cluster_names, seconds=5)
        assert not [path for path in (self.folder / "tmp").iterdir() if not path.name.startswith("pytest-of-")]
        if self.backend == "kind":
            containers = run(["docker", "ps", "--all", "--format", "{{json .Names}}"], self.folder).stdout.splitlines()
            assert not [name for name in map(json.loads, containers) if name.startswith(tuple(self.cluster_names))]

    def abort(self):
        """After a broken rule: ends whatever of this trial still runs."""
        for process in host.processes_of(self.cache):
            with suppress(psutil.Error):
                process.kill()
        if self.process:
            self.process.wait()
        with suppress(AssertionError):
            self.tidy()

    def tidy(self):
        assert run([*KUBEMATRIX, "clean"], self.folder, self.env).status == 0

    def _read(self, name):
        with suppress(FileNotFoundError):
            return (self.report / name).read_text()
        return None
