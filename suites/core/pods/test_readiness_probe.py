import pytest

from kubematrix.testing import condition, dig, has_condition, scaled

from .containers import assert_same_containers, seconds_between, status_of, wait_pod, watch_pod

DELAY = 7
FAILURES = 4
TIMING = {"periodSeconds": 1, "failureThreshold": 1, "timeoutSeconds": 30}
DELAYED = {"httpGet": {"port": 8080}, "initialDelaySeconds": DELAY, **TIMING}
BY_FILE = {"exec": {"command": ["sh", "-c", "echo >> /tmp/probes; test -e /tmp/ready"]}, **TIMING}


@pytest.mark.behaviour(
    "core/readiness-probe",
    needs="node",
    uses=("probes", "kubelet-api", "watches"),
    docs="https://kubernetes.io/docs/tasks/configure-pod-container/configure-liveness-readiness-startup-probes/",
    seconds=12,
)
def test_readiness_probe(namespace, observed):
    """A pod MUST be ready only after its readiness probe's initial delay, and only while the probe succeeds.

    A failing readiness probe restarts nothing.
    """
    namespace.create(namespace.web_pod("delayed", container={"readinessProbe": DELAYED}))
    created = namespace.create(namespace.pod("by-file", container={"readinessProbe": BY_FILE}, restartPolicy="Always"))

    def is_ready(pod):
        return has_condition(pod, "Ready") or status_of(pod).get("ready")

    running = wait_pod(namespace, "by-file", lambda pod: dig(status_of(pod), "state.running"), "to run")
    assert not is_ready(running), "the pod by-file should be unready, as its probe fails, but it is ready"
    counts = f"""touch /tmp/probes; for _ in $(seq {scaled(45):.0f}); do
        [ $(wc -l < /tmp/probes) -ge {FAILURES} ] && break; sleep 1
    done; wc -l < /tmp/probes"""
    probes = namespace.exec("by-file", counts).stdout.strip()
    assert probes.isdecimal() and int(probes) >= FAILURES, f"it should be probed each second, but was {probes!r} times"
    # The label marks, among the pod's states, the last moment without the file.
    namespace.patch("Pod", "by-file", {"metadata": {"labels": {"file": "next"}}})
    for _, pod in watch_pod(namespace, created, "to show its label"):
        assert not is_ready(pod), "the pod by-file should stay unready while its probe fails, but it was ready"
        if dig(pod, "metadata.labels.file"):
            break

    namespace.exec("by-file", ["touch", "/tmp/ready"])
    wait_pod(namespace, "by-file", lambda pod: has_condition(pod, "Ready"), "to be ready with its file", seconds=45)
    namespace.exec("by-file", ["rm", "/tmp/ready"])
    unready = wait_pod(
        namespace, "by-file", lambda pod: not is_ready(pod), "to be unready without its file", seconds=45
    )
    assert_same_containers(running, unready)

    delayed = wait_pod(namespace, "delayed", lambda pod: has_condition(pod, "Ready"), "to be ready after its delay")
    started = dig(status_of(delayed), "state.running.startedAt")
    took = seconds_between(started, condition(delayed, "Ready")["lastTransitionTime"])
    assert took >= DELAY, f"the pod should be ready no sooner than its delay of {DELAY} s, but was after {took:g}"
    return observed.present()
