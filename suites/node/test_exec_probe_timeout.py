import pytest

from kubematrix.testing import PodsWith, dig

PROBE = ["sh", "-c", "sleep 3; echo >> /tmp/finished"]
ROUNDS = 3
AT_RISK = (
    r'(?=.*"exec":\{)'
    r'(?!.*"timeoutSeconds":([2-9]|\d\d))'
    r'(?!.*"command":\["([\w/]*/)?(cat|ls|stat|test|true)")'  # a look at a file ends at once
    ".*"
)


@pytest.mark.behaviour(
    "node/exec-probe-timeout",
    gate="ExecProbeTimeout",
    default="1.20",
    stable="1.20",
    needs=["node"],
    follows="node",
    docs=[
        "https://kubernetes.io/docs/tasks/configure-pod-container/configure-liveness-readiness-startup-probes/",
        "https://kep.k8s.io/1972",
    ],
    breaking=True,
    affects=PodsWith('containers[]."*Probe"', AT_RISK),
    remedy="Give each exec probe a timeoutSeconds that its command keeps to.",
    seconds=14,
)
def test_exec_probe_timeout(cluster, namespace, observed):
    """An exec probe that outlasts its timeout, 1 s by default, MUST count as failed.

    The default is old; what 1.20 changed is that exceeding it counts. The gate can be turned off until 1.35. A
    liveness probe then restarts its container. The controls are the same probe with time enough, and a quick one.
    """
    for name, timeout in {"hurried": {}, "control": {"timeoutSeconds": 60}}.items():
        probe = {"exec": {"command": PROBE}, "periodSeconds": 1, "failureThreshold": 1, **timeout}
        namespace.create(namespace.pod(name, container={"livenessProbe": probe}, restartPolicy="Always"))
    for name, command in {"unready": PROBE, "quick": ["test", "-e", "/tmp"]}.items():
        probe = {"exec": {"command": command}, "periodSeconds": 2}
        namespace.create(namespace.pod(name, container={"readinessProbe": probe}))

    def restarts(pod):
        return dig(namespace.get("Pod", pod), "status.containerStatuses[0].restartCount", 0)

    def finished(pod):
        return namespace.exec(pod, "cat /tmp/finished").stdout.count("\n")

    def reports(prefix, pod="hurried"):
        events = namespace.events(pod)
        return sum(event.get("count") or 1 for event in events if event.get("message", "").startswith(prefix))

    namespace.wait_ready("control")
    namespace.until(f"{ROUNDS} probes of the control", lambda: finished("control"), lambda count: count >= ROUNDS)
    assert restarts("control") == 0

    def outcome():
        if restarts("hurried"):
            return "restarted"
        if reports("Liveness probe failed"):
            return None
        if reports("Liveness probe errored") >= ROUNDS:
            return "the probe's timeouts are logged as errors, and the container stays"
        if cluster.offers("docker") and finished("hurried") >= ROUNDS:
            return "the timeout is ignored, and the probe passes"

    if (seen := namespace.until("the kubelet's verdict on the slow probe", outcome)) != "restarted":
        return observed.absent(seen)
    namespace.until("the event about the failed probe", lambda: reports("Liveness probe failed"))
    namespace.until("a failed readiness probe", lambda: reports("Readiness probe failed", "unready"))
    observed.affected(namespace.get("Pod", "hurried"), control=namespace.get("Pod", "control"))
    observed.affected(namespace.get("Pod", "unready"), control=namespace.wait_ready("quick"))
    return observed.present()
