"""After a test: is the cluster healthy, and what else explains a failure?"""

import re

from kubematrix.client.metrics import feature_gates
from kubematrix.client.reply import dig
from kubematrix.model.errors import KubematrixError
from kubematrix.plugin.jobs import Job
from kubematrix.testing.objects import Context

_LOG_LINES = 12


def check_cluster(context: Context, thoroughly: bool) -> None:
    if thoroughly:
        context.running.check_thoroughly()
    else:
        context.running.check_health()


def gate_hint(context: Context, job: Job) -> str:
    """Names the behaviour's gate if the cluster's metrics show it set against our expectation."""
    gate = job.behaviour.timeline.gate
    if not gate:
        return ""
    is_on = feature_gates(context.api.quiet.get("/metrics").text).get(gate)
    if is_on in (None, job.expected == "present"):
        return ""
    state, setting = ("on", "true") if is_on else ("off", "false")
    return (
        f". The cluster's metrics show the feature gate {gate} {state}."
        f" If that is intended, say so with --k8s-feature-gates {gate}={setting}"
    )


def record_events(context: Context) -> None:
    for namespace in context.namespaces:
        lines = [
            f"{event.get('type')} {dig(event, 'involvedObject.kind')}/{dig(event, 'involvedObject.name')} "
            f"{event.get('reason')}: {event.get('message')}"
            for event in context.events_in(namespace)
        ]
        if lines:
            context.api.recorder.add("event", f"events in {namespace}", "\n".join(lines))


def record_logs(context: Context) -> None:
    """The components' lines about the test's namespaces, and any panic."""
    wanted = re.compile("|".join([*context.namespaces, r"\bpanic", r"^F\d{4} "]))
    try:
        logs = context.running.logs()
    except KubematrixError:
        return
    for component, text in logs.items():
        if lines := [line[:400] for line in text.splitlines() if wanted.search(line)]:
            context.api.recorder.add("log", f"the log of {component}", "\n".join(lines[-_LOG_LINES:]))
