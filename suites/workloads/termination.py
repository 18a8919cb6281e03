"""Measures, by the container's own clock, how long after a pod's deletion SIGTERM arrives."""

import math
from functools import partial

from kubematrix.testing import ClusterError, scaled

TOLERANCE_SECONDS = 3
# It prints the node's uptime at SIGTERM, and then stays, so that its log can still be read.
SCRIPT = "trap 'echo TERM $(cat /proc/uptime)' TERM; touch /tmp/armed; while :; do sleep 86400 & wait; done"


def pod_that_reports_sigterm(namespace, name, pre_stop=None):
    container = {"lifecycle": {"preStop": pre_stop}} if pre_stop else None
    return namespace.pod(name, SCRIPT, container=container, terminationGracePeriodSeconds=math.ceil(scaled(120)))


def seconds_until_sigterm(namespace, *names):
    """Deletes the pods in turn. Each result is a little too long, as the clock is read just before the request."""
    for name in names:
        namespace.wait_ready(name)
    began = {}
    for name in names:
        began[name] = namespace.exec(name, "until [ -e /tmp/armed ]; do sleep 0.1; done; cat /proc/uptime").stdout
        namespace.delete("Pod", name)
    logs = {
        name: namespace.until(f"SIGTERM in {name}", partial(namespace.logs, name), lambda log: log.startswith("TERM "))
        for name in names
    }
    for name in names:
        namespace.delete("Pod", name, grace_seconds=0)
    return [float(logs[name].split()[1]) - float(began[name].split()[0]) for name in names]


def delay_by_sleep(namespace, observed, seconds):
    """The seconds to SIGTERM with this preStop sleep, and without. A busy node only ever adds, so the least counts."""
    sleep = {"sleep": {"seconds": seconds}}
    hooks = {"control-1": None, "hooked-1": sleep, "control-2": None, "hooked-2": sleep, "control-3": None}
    for name, hook in hooks.items():
        namespace.create(pod_that_reports_sigterm(namespace, name, hook))
    delays = seconds_until_sigterm(namespace, *hooks)
    controls, hooked = delays[::2], min(delays[1::2])
    observed.note(
        "the seconds until SIGTERM", {name: round(delay, 2) for name, delay in zip(hooks, delays, strict=True)}
    )
    tolerance = scaled(TOLERANCE_SECONDS)
    explained_by_load = min(controls) <= hooked - seconds - tolerance < max(controls)
    if min(controls) > tolerance or explained_by_load:
        raise ClusterError(
            f"too slow: the node takes {max(controls):.1f} s to send SIGTERM with no hook. Raise --k8s-timeout-scale."
        )
    return hooked, min(controls)
