import pytest

from kubematrix.testing import WaitExpired

from .containers import container, status_of, wait_pod

DATA, HEADERS, SETTINGS = 0, 1, 4
ACK = END_STREAM = 1
END_HEADERS = 4


def frame(kind, flags, stream, payload=b""):
    """An HTTP/2 frame, as a format for printf."""
    whole = len(payload).to_bytes(3, "big") + bytes([kind, flags]) + stream.to_bytes(4, "big") + payload
    return "".join(f"\\{byte:03o}" for byte in whole)


def answer(status):
    """The reply to a connection's first call: the status 200, a HealthCheckResponse, and the trailer for success."""
    return (
        frame(HEADERS, END_HEADERS, 1, b"\x88\x0f\x10\x10application/grpc")
        + frame(DATA, 0, 1, b"\0\0\0\0\x02\x08" + bytes([status]))
        + frame(HEADERS, END_HEADERS | END_STREAM, 1, b"\0\x0bgrpc-status\x010")
    )


# A call ends with its service's name, and each of ours with a "!".
SERVER = f"""cat > /tmp/health <<'END'
printf '{frame(SETTINGS, 0, 0)}{frame(SETTINGS, ACK, 0)}'
while read -r -d '!' call; do case $call in
    *serving) printf '{answer(1)}';;
    *stopped) printf '{answer(2)}';;
esac; done
END
nc -ll -p 9000 -e sh /tmp/health &
trap exit TERM; wait"""


def probe(port, service, timeout=30):
    return {"grpc": {"port": port, "service": service}, "periodSeconds": 1, "timeoutSeconds": timeout}


@pytest.mark.behaviour(
    "core/grpc-probe",
    gate="GRPCContainerProbe",
    alpha="1.23",
    default="1.24",
    stable="1.27",
    needs="node",
    uses="probes",
    docs="https://kubernetes.io/docs/tasks/configure-pod-container/configure-liveness-readiness-startup-probes/",
    seconds=15,
)
def test_grpc_probe(namespace, observed):
    """A container whose gRPC liveness probe is answered with SERVING MUST keep running, and others MUST be restarted.

    One of those is answered with NOT_SERVING, and one is probed on a closed port. busybox has no gRPC server, so `nc`
    replays fixed answers.
    """
    serving = probe(9000, "serving!")
    containers = [
        container(namespace, "serving", SERVER, livenessProbe=serving, readinessProbe=serving),
        container(namespace, "not-serving", livenessProbe=probe(9000, "stopped!")),
        container(namespace, "closed-port", livenessProbe=probe(9001, "serving!", timeout=1)),
    ]
    reply = namespace.try_create(namespace.pod("grpc", containers=containers, restartPolicy="Always"))
    if reply.refused("spec.containers[0].livenessProbe", "must specify a handler"):
        return observed.absent("the handler is discarded, and the probe has none left")
    reply.require()

    def decided(pod):
        healthy, *others = (status_of(pod, one["name"]) for one in containers)
        assert not healthy.get("restartCount"), f"the container that is SERVING should keep running, but is {healthy}"
        return healthy.get("ready") and all(status.get("restartCount") for status in others)

    try:
        wait_pod(namespace, "grpc", decided, "to find one container SERVING, and restart the other two")
    except WaitExpired:
        if any("missing probe handler" in event.get("message", "") for event in namespace.events("grpc")):
            return observed.absent("the API server keeps the handler, but the kubelet doesn't know it")
        raise
    return observed.present()
