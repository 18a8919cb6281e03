import pytest

from .containers import IDLE, container, status_of, watch_pod

# A probe goes to the pod's address, so the first container serves them all. It listens before the others start.
SERVER = f"""cd /served; touch healthy-http failing-http; httpd -p 8080
httpd -f -p 8081 & echo $! > /tmp/failing-tcp; {IDLE}"""
BREAKS = "touch /served/failing-exec; rm /served/failing-http; kill $(cat /tmp/failing-tcp)"
PROBES = {
    "healthy-http": {"httpGet": {"port": 8080, "path": "/healthy-http"}},
    "healthy-tcp": {"tcpSocket": {"port": 8080}},
    "healthy-exec": {"exec": {"command": ["test", "!", "-e", "/served/healthy-exec"]}},
    "failing-http": {"httpGet": {"port": 8080, "path": "/failing-http"}},
    "failing-tcp": {"tcpSocket": {"port": 8081}},
    "failing-exec": {"exec": {"command": ["test", "!", "-e", "/served/failing-exec"]}},
}
TIMING = {"periodSeconds": 2, "failureThreshold": 2, "timeoutSeconds": 30}
FAILING = [name for name in PROBES if name.startswith("failing")]


@pytest.mark.behaviour(
    "core/liveness-probes",
    needs="node",
    uses=("probes", "kubelet-api", "volumes", "watches"),
    docs="https://kubernetes.io/docs/tasks/configure-pod-container/configure-liveness-readiness-startup-probes/",
    seconds=30,
)
def test_liveness_probes(namespace, observed):
    """A container MUST be restarted each time that its exec, HTTP or TCP liveness probe fails, and its count only rise.

    Containers whose probes of the same kinds keep succeeding are never restarted.
    """

    def probed(name):
        script = SERVER if name == "healthy-http" else IDLE
        mounts = [{"name": "served", "mountPath": "/served"}]
        return container(namespace, name, script, livenessProbe=PROBES[name] | TIMING, volumeMounts=mounts)

    def counts(pod):
        return {name: status_of(pod, name).get("restartCount", 0) for name in PROBES}

    spec = {"restartPolicy": "Always", "volumes": [{"name": "served", "emptyDir": {}}]}
    started = namespace.start(namespace.pod("probed", containers=[*map(probed, PROBES)], **spec))
    before = counts(started)
    assert not any(before.values()), (
        f"no container should restart while its probe succeeds, but the counts are {before}"
    )
    broken = namespace.exec("probed", BREAKS, container="healthy-http")
    assert broken.ok, f"the probes could not be made to fail: {broken.stderr}"

    for _, pod in watch_pod(namespace, started, f"to restart each of {', '.join(FAILING)} twice", seconds=75):
        now = counts(pod)
        assert all(now[name] >= before[name] for name in now), f"a restart count fell, from {before} to {now}"
        restarted = [name for name in now if now[name] and name not in FAILING]
        assert not restarted, f"{restarted} should keep running, as their probes succeed, but the counts are {now}"
        if all(now[name] >= 2 for name in FAILING):
            break
        before = now
    kept = [
        name for name in FAILING if status_of(pod, name).get("containerID") == status_of(started, name)["containerID"]
    ]
    assert not kept, f"{kept} should be new containers, but only their counts rose"
    return observed.present()
