"""Measures, by the container's own clock, how long after a pod's deletion SIGTERM arrives."""

# It prints the node's uptime at SIGTERM, and then stays, so that its log can still be read.
SCRIPT = "trap 'echo TERM $(cat /proc/uptime)' TERM; touch /tmp/armed; while :; do sleep 86400 & wait; done"


def pod_that_reports_sigterm(namespace, name, pre_stop=None):
    container = {"lifecycle": {"preStop": pre_stop}} if pre_stop else None
    return namespace.pod(name, SCRIPT, container=container, terminationGracePeriodSeconds=120)


def seconds_until_sigterm(namespace, name):
    """Deletes the pod. The result is a little too long, as the clock is read just before the request."""
    namespace.wait_ready(name)
    before = namespace.exec(name, "until [ -e /tmp/armed ]; do sleep 0.1; done; cat /proc/uptime").stdout
    namespace.delete("Pod", name)
    log = namespace.until(f"SIGTERM in {name}", lambda: namespace.logs(name), lambda text: text.startswith("TERM "))
    namespace.delete("Pod", name, grace_seconds=0)
    return float(log.split()[1]) - float(before.split()[0])
