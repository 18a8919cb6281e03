"""One run of one test: its cluster, its evidence and its verdict."""

import bdb
import re
import subprocess
import time
import traceback
from pathlib import Path

import pytest

from kubematrix.backends.base import RunningCluster
from kubematrix.client.discovery import Discovery
from kubematrix.client.evidence import Recorder
from kubematrix.client.reply import ApiError
from kubematrix.client.waiting import WaitExpired
from kubematrix.model.affects import disproof
from kubematrix.model.behaviours import Side
from kubematrix.model.deadlines import REMEDY
from kubematrix.model.errors import ClusterError, KubematrixError, NotRun
from kubematrix.model.results import Depth, Outcome, Result
from kubematrix.model.verdict import judge
from kubematrix.plugin import diagnosis, pace
from kubematrix.plugin.deadline import Overdue, is_timeout
from kubematrix.plugin.jobs import Job
from kubematrix.plugin.policies import Policies
from kubematrix.testing import Cluster, Observed
from kubematrix.testing.objects import Context
from kubematrix.testing.witness import Witness

_REASON_LIMIT = 2000


def folders_beside(file: Path) -> list[Path]:
    """Where templates are looked for."""
    return [file.parent, file.parent / "fixtures"]


class Connection:
    """What this process keeps for a cluster from test to test."""

    def __init__(self, running: RunningCluster) -> None:
        self.running = running
        self.discovery = Discovery(running.api)


class Attempt:
    def __init__(self, job: Job, connection: Connection | str | None, test_file: Path) -> None:
        """`connection` is the error of a cluster that failed to start, or None for a job that needs none."""
        self.job, self._connection, self._test_file = job, connection, test_file
        self.recorder = Recorder()
        self.cluster: Cluster | None = None
        self._context: Context | None = None
        self._observed: Observed | None = None
        self._policies: Policies | None = None
        self._lasting: list[Context] = []
        self._began = time.monotonic()
        self.outcome: Outcome | None = None
        self.unredacted_reason = ""
        self.failed_subtest: BaseException | None = None
        self.is_excusable = False
        """It went wrong by itself, and not for the cluster or for time, so an xfail marker applies."""

    def open(self) -> None:
        if self.job.obstacle:
            raise NotRun(self.job.obstacle)
        if not isinstance(self._connection, Connection):
            raise ClusterError(self._connection)
        running = self._connection.running
        running.check_health()
        api, discovery = running.api.for_test(self.recorder), self._connection.discovery.for_test()
        self._context = Context(running, api, discovery, folders_beside(self._test_file))
        self._context.witness.relies_on_components = bool(self.job.behaviour.test)  # users need not declare needs
        self._context.enclosed = self._context.avoids_deprecated = not self.job.behaviour.test
        if not running.access.disposable:
            self._policies = Policies()
            self._context.api.listener = self._policies.hear
        self.cluster = Cluster(self._context)
        self.cluster.require(*self.job.behaviour.needs)

    def lasting_context(self) -> Context:
        """For a fixture that outlasts this test."""
        ours = self._context
        assert ours
        lasting = Context(ours.running, ours.running.api.for_test(self.recorder), ours.discovery, [])
        lasting.enclosed, lasting.avoids_deprecated = ours.enclosed, ours.avoids_deprecated
        self.adopt(lasting)
        return lasting

    def adopt(self, lasting: Context) -> None:
        """What is done through it from now on is this test's evidence."""
        ours = self._context
        assert ours
        self.recorder.keep_secrets_of(lasting.api.recorder)
        lasting.api.recorder, lasting.api.listener = self.recorder, ours.api.listener
        lasting.witness, lasting.template_folders = ours.witness, ours.template_folders
        self._lasting.append(lasting)

    def share_namespaces(self) -> None:
        """The test may use those of its wider fixtures, and a failure shows their events."""
        for lasting in self._lasting:
            ours = self._context
            assert ours
            made = (re.fullmatch(r"/api/v1/namespaces/([^/]+)", path) for path in lasting.leftovers)
            names = [*lasting.namespaces, *(match[1] for match in made if match)]
            ours.namespaces += [name for name in dict.fromkeys(names) if name not in ours.namespaces]
            ours.shared_namespaces.update(names)
            ours.pod_users.update(lasting.pod_users)

    def start_observing(self) -> Observed:
        assert self.cluster
        self._observed = Observed(self.cluster)
        return self._observed

    def close(self) -> None:
        try:
            if self.cluster and self.outcome:  # after an interruption, all goes with the cluster
                self.cluster.clean_up(wait=self.job.alone, leave_namespaces=self.job.leaves_namespaces)
        except ClusterError:
            if self.outcome != "error":  # a broken cluster has been reported once already
                raise

    def conclude(self, error: BaseException | None, in_test: bool) -> Result:
        """The cell. `in_test` is false where `error` came from a fixture."""
        self.share_namespaces()
        outcome, reason, side = self._judge(error, in_test)
        self.is_excusable = outcome == "fail" or (outcome == "error" and _is_the_tests_own(error))
        if outcome != "not-run" and (refusal := self._refusal_by_policy(error)):
            outcome, reason, side = "not-run", refusal, None
            self.is_excusable = False
        if self._context and outcome != "not-run":
            # An absence seen on a broken cluster is no more a verdict than a failure is.
            try:
                diagnosis.check_cluster(self._context, thoroughly=outcome != "pass" or side == "absent")
                if outcome != "pass":
                    reason = f"{reason}{diagnosis.gate_hint(self._context, self.job)}"
                    diagnosis.record_events(self._context)
            except (KubematrixError, AssertionError) as broken:
                outcome, reason, side = "error", f"the cluster broke: {broken}", None
                self.is_excusable = False
            if outcome != "pass":
                diagnosis.record_logs(self._context)
        self.outcome, self.unredacted_reason = outcome, reason or ""
        result = self.job.result(outcome, reason and self.recorder.scrub(reason)[:_REASON_LIMIT], side)
        result.seconds = round(time.monotonic() - self._began, 2)
        result.evidence = self.recorder.entries()
        result.cluster = self._context.running.access.name if self._context else None
        if self._context:
            result.depth, result.stand_ins = self._depth(self._context.witness), self._context.witness.stand_ins
        return result

    def rule_out_slowness(self, result: Result, error: BaseException | None) -> None:
        """A failure is a verdict only where containers could start, and a wait's only on a prompt cluster."""
        if not (result.outcome == "fail" and self._context):
            return
        try:
            step = pace.abandoned_start(self._context)
            if not step and isinstance(error, WaitExpired):
                step = pace.slow_step(self._context)
        except KubematrixError as broken:
            step = str(broken)
        if step:
            self.outcome = result.outcome = "error"
            result.reason = f"too slow to judge: {self.recorder.scrub(step)}. {REMEDY} The test {result.reason}"

    def _refusal_by_policy(self, error: BaseException | None) -> str | None:
        """A bundled test can't tell a policy's refusal from Kubernetes'. A user's may be about that very policy."""
        if not (self._policies and self._context):
            return None
        if isinstance(error, WaitExpired):
            self._policies.hear_controllers(self._context)
        ended_by_it_alone = self.job.behaviour.test and not isinstance(error, WaitExpired)
        quoted = str(error) if isinstance(error, ApiError | ClusterError) else ""
        return self._policies.obstacle(within=quoted if ended_by_it_alone else None)

    def _depth(self, witness: Witness) -> Depth | None:
        if self.outcome == "not-run":
            return "api" if self._observed and self._observed.partly_present else None
        if self.outcome == "error":
            return None
        return "effect" if witness.saw_effect else "api"

    def _judge(self, error: BaseException | None, in_test: bool) -> tuple[Outcome, str | None, Side | None]:
        observed = self._observed
        if error is None:
            side = observed.side if observed else "present"
            if side is None:
                return "error", "the test ended without calling observed.present() or observed.absent()", None
            if side == self.job.expected == "present" and (rules := self.job.behaviour.affects):
                if fault := disproof(rules, observed.hit if observed else [], observed.controls if observed else []):
                    return "error", f"its `affects` is not borne out by observed.affected(): {fault}", None
            return *judge(self.job.expected, side), side
        if isinstance(error, NotRun | pytest.skip.Exception):
            if observed and observed.partly_present and (self.job.expected_of_api or self.job.expected) == "absent":
                return "fail", "expected absent, but the API side is present", None
            return "not-run", str(error), None
        if is_timeout(error):
            return "error", f"{'Overdue' if isinstance(error, Overdue) else 'too slow'}: {error}", None
        if isinstance(error, bdb.BdbQuit):
            return "error", "the test entered the debugger, which got no input. Remove its breakpoint().", None
        if _is_late(error):
            return "error", f"too slow: {error}. {REMEDY}", None
        if in_test and isinstance(error, LookupError | ValueError | TypeError) and self._is_from_test(error):
            return "fail", f"the test could not read what it got: {type(error).__name__}: {error}", None
        if isinstance(error, AssertionError | pytest.fail.Exception) and in_test:
            return "fail", str(error) or "an assertion failed", None
        return (
            "error",
            str(error) if isinstance(error, KubematrixError) else f"{type(error).__name__}: {error}",
            None,
        )

    def _is_from_test(self, error: BaseException) -> bool:
        """As when the test reads a field that the cluster has left out."""
        innermost = traceback.extract_tb(error.__traceback__)[-1]
        return Path(innermost.filename).parent == self._test_file.parent


def _is_late(error: BaseException) -> bool:
    if isinstance(error, ApiError):  # the server's own deadline, or etcd's
        return error.reply.status == 504 or "etcdserver: request timed out" in error.reply.message
    return isinstance(error, subprocess.TimeoutExpired) or (isinstance(error, WaitExpired) and not error.judged)


def _is_the_tests_own(error: BaseException | None) -> bool:
    return not (error is None or isinstance(error, ClusterError) or _is_late(error) or is_timeout(error))
