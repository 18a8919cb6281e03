"""Trials of assess, check and upgrade. The true answer is known, so a run must give it, or say that it has none."""

import json
import signal
import time
from typing import ClassVar

from tests.e2e.faults.trial import OLDER, RELEASE, Trial
from tests.support.objects import as_stream, budget, workload
from tests.support.product import KUBEMATRIX, ROOT, run

EARLIER = "1.34.0"
_SOUND = 300
"""So many objects that a fault can come while they are being sent."""


class CommandTrial(Trial):
    PHASES: ClassVar = {"launch": 1.0, "start": 3.0, "tests": 1.5, "report": 0.1}
    NAME, ARGUMENTS, STATUS = "", (), 1
    """The command, and its exit status when nothing goes wrong."""
    GREEN = ""
    """How a good answer begins."""

    def start(self, workers=None):
        objects = [*(workload(f"sound-{n}") for n in range(_SOUND)), budget("old", api_version="policy/v1beta1")]
        (self.folder / "deploy.json").write_text(as_stream(*objects))
        self.files = [f"{self.NAME}.{suffix}" for suffix in ("json", "md", "html")]
        self.launch([self.NAME, *self.ARGUMENTS, f"--k8s-backend={self.backend}", f"--out={self.report}"], self.files)

    def signs(self):
        signs = super().signs()
        return signs | {"report": lambda: signs["tests"]() and not list(self.cache.glob("clusters/*"))}

    def judge(self, *, killed=False, disk_full=False):
        """Asserts every rule, and returns the exit status with what the result says."""
        self.wait_until("the run to end", lambda: False)
        status, output = self.process.returncode, self.log.read_text()
        # A second Ctrl-C may come as it exits. A shell shows that as 130 too.
        assert status in (self.STATUS, 2, 130, -signal.SIGINT, -signal.SIGKILL if killed else 2), output
        assert "Traceback (most recent call last)" not in output and "did not stop" not in output, output
        stored, markdown, page = map(self._read, self.files)
        assert OLDER not in (stored, markdown, page), "an older answer passes for this one"
        assert page is None or page.rstrip().endswith("</html>"), "the page is half-written"
        assert killed or not list(self.report.glob(".*")), list(self.report.iterdir())
        is_whole = self.is_whole(json.loads(stored)) if stored is not None else False
        if status == self.STATUS:
            assert is_whole and markdown and page, output
        elif status == 2:
            assert "kubematrix: " in output or "aborted" in output, output
        if not (is_whole or disk_full):
            assert not [text for text in (output, markdown or "", page or "") if self.GREEN in text], output
        left = "the true answer" if is_whole else "an incomplete result" if stored else "no result"
        return status, {"left": left, "seconds after the fault": round(time.monotonic() - self.moment)}

    def is_whole(self, result):
        """Also asserts that all it says is true."""
        raise NotImplementedError

    def tidy(self):
        """The next command, even one that starts no cluster, removes what a dead one left."""
        done = run([*KUBEMATRIX, "diff", ROOT / "tests/stored/diff-format-1.json"], self.folder, self.env)
        assert done.status == 0, done


class CheckTrial(CommandTrial):
    NAME, ARGUMENTS, GREEN = "check", ("deploy.json", f"--k8s-version={RELEASE}"), "objects accepted on"

    def is_whole(self, result):
        for entry in result["objects"]:
            assert entry["verdict"] == ("not-served" if entry["name"] == "old" else "accepted"), entry
        assert result["errors"] or len(result["objects"]) == _SOUND + 1, "objects are missing, with no error"
        return not result["errors"]


class AssessTrial(CommandTrial):
    NAME, ARGUMENTS, GREEN = "assess", (EARLIER, RELEASE, "deploy.json"), "READY:"

    def is_whole(self, result):
        found = [(finding["object"]["name"], finding["severity"]) for finding in result["findings"]]
        assert result["verdict"] != "ready" and found in ([], [("old", "blocker")]), result
        assert not result["complete"] or found, "the blocker is missing, with no error"
        return result["complete"]


class UpgradeTrial(CommandTrial):
    PHASES: ClassVar = CommandTrial.PHASES | {"tests": 5.0, "steps": 8.0}
    BUSY = ("start", "tests", "steps")
    NAME, ARGUMENTS, STATUS, GREEN = "upgrade", (EARLIER, RELEASE, "--nodes=1", "--no-drain"), 0, "Quiet: nothing"

    def signs(self):
        return super().signs() | {"steps": lambda: "upgrading the control plane" in self.log.read_text()}

    def is_whole(self, result):
        blamed = [finding for step in result["steps"] for finding in step["findings"]]
        assert not blamed, f"a fault was blamed on the upgrade: {blamed}"
        assert result["quiet"] == (not result["error"]), result
        assert not result["quiet"] or [step["part"] for step in result["steps"]] == ["control plane", "node-1"]
        return result["quiet"]


class LiveAssessTrial(AssessTrial):
    """Of a cluster that the scenario has started, with the same manifests."""

    ARGUMENTS = ("existing", RELEASE, "deploy.json")
