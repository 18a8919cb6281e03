import math
import re
import time
from datetime import datetime

import pytest

from kubematrix.testing import dig

EARLY, LATE = "one\ntwo\nthree\n", "four\nfive\n"
WHOLE = EARLY + LATE
GAP_SECONDS = 5


def moment(text):
    return datetime.fromisoformat(text).timestamp()


def check_timestamps(logs, pod):
    """Returns the times of the two lines around the gap."""
    printed = logs("--timestamps")
    stamped = re.findall(r"^(\d{4}-\d\d-\d\dT\S+) (.*\n)", printed, re.MULTILINE)
    assert "".join(line for _, line in stamped) == WHOLE, (
        f"--timestamps should put a time before each line: {printed!r}"
    )
    times = [moment(stamp) for stamp, _ in stamped]
    bounded = [moment(dig(pod, "metadata.creationTimestamp")), *times, time.time()]
    assert bounded == sorted(bounded), f"the times should rise from the pod's creation to now, but: {printed!r}"
    before, after = times[EARLY.count("\n") - 1 :][:2]
    assert after - before > GAP_SECONDS / 2, f"the times should show the pod's pause of {GAP_SECONDS} s: {printed!r}"
    return before, after


def check_since(namespace, logs, before, after):
    def since_the_gap():
        """None if kubectl took so long that the cut may have moved past the gap. The nodes share this host's clock."""
        seconds = math.floor(time.time() - before - 0.05)
        printed = logs(f"--since={seconds}s")
        return printed if time.time() - seconds < after else None

    what = "a prompt run of kubectl logs --since"
    printed = namespace.until(what, since_the_gap, lambda found: found is not None, judged=False)
    assert printed == LATE, f"--since should print only the lines after the pause, {LATE!r}, but prints {printed!r}"


@pytest.mark.behaviour(
    "core/kubectl-logs",
    needs=["binaries", "controllers", "node"],
    uses=("kubectl", "kubelet-api", "scheduler"),
    docs="https://kubernetes.io/docs/reference/kubectl/generated/kubectl_logs/",
    seconds=11,
)
def test_kubectl_logs(namespace, kubectl, observed):
    """--tail, --limit-bytes and --since MUST each cut a known log, and --timestamps MUST put a time before each line.

    With no option the whole log comes, without times.
    """

    def logs(*options):
        return kubectl("logs", "writer", *options).stdout

    namespace.create(namespace.pod("writer", f"printf '{EARLY}'; sleep {GAP_SECONDS}; printf '{LATE}'"))
    pod = namespace.wait_ended("writer")
    for options, wanted in {
        (): WHOLE,
        ("--tail=3",): f"three\n{LATE}",
        ("--limit-bytes=6",): "one\ntw",
        ("--since=1h",): WHOLE,
    }.items():
        printed = logs(*options)
        assert printed == wanted, f"kubectl logs {' '.join(options)} should print {wanted!r}, but prints {printed!r}"
    check_since(namespace, logs, *check_timestamps(logs, pod))
    return observed.present()
