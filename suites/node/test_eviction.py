"""The pressure is on file systems of a few megabytes, which only the test's own node has."""

import os

import pytest

from kubematrix.parts.own_node import FOLDER
from kubematrix.testing import dig, has_condition

from .own import OWN_NODE

DOCS = "https://kubernetes.io/docs/concepts/scheduling-eviction/node-pressure-eviction/"
HALF = {"nodefs.available": "50%"}
LONG = 20
"""A pod that outlives SIGTERM by so many seconds has been given the long grace period, of 600."""
# It writes a dot for each second that it outlives SIGTERM. The pipe's other end sees it die.
STUBBORN = "exec 3>/pipe; trap 'while :; do sleep 1; echo -n . >&3; done' TERM; touch /tmp/ready; sleep 86400 & wait"


def seconds_of_grace(node, namespace, config, grace):
    """Has a pod evicted that doesn't end by itself. Returns how long it outlived SIGTERM, or LONG if longer."""
    node.mount_tmpfs("/var/lib/kubelet", "size=8m")
    os.mkfifo(pipe := node.machine.path(f"{FOLDER}/pipe"))
    pipe.chmod(0o666)
    node.start(config)
    container = {
        "volumeMounts": [{"name": "pipe", "mountPath": "/pipe"}],
        "readinessProbe": {"exec": {"command": ["test", "-e", "/tmp/ready"]}, "periodSeconds": 1, "timeoutSeconds": 30},
    }
    volumes = [{"name": "pipe", "hostPath": {"path": f"{FOLDER}/pipe"}}]
    with os.fdopen(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), "rb", buffering=0) as reader:
        namespace.start(
            node.pod("a", STUBBORN, container=container, volumes=volumes, terminationGracePeriodSeconds=grace)
        )
        node.machine.path("/var/lib/kubelet/ballast").write_bytes(bytes(5 * 2**20))
        dots = bytearray()

        def is_over():
            news = reader.read(100)
            dots.extend(news or b"")
            return news == b"" or len(dots) >= LONG

        node.until("the pod to die, or to outlive SIGTERM for long", is_over, seconds=150)
    namespace.until("the eviction's event", lambda: "Evicted" in [event["reason"] for event in namespace.events("a")])
    return min(len(dots), LONG)


@pytest.mark.behaviour(
    "node/hard-eviction-at-once",
    default="1.31",
    introduced="1.22",
    **OWN_NODE,
    breaking=True,
    remedy="If pods need time to end under node pressure, add a soft threshold above the hard one.",
    docs=DOCS,
    seconds=35,
)
def test_hard_eviction_at_once(node, namespace, observed):
    """Past a hard threshold, an evicted pod MUST be killed within seconds, whatever its own grace period."""
    if seconds_of_grace(node, namespace, {"evictionHard": HALF}, grace=600) == LONG:
        return observed.absent("it gets its own grace period")
    namespace.wait("Pod", "a", lambda pod: dig(pod, "status.reason") == "Evicted", "to be reported as evicted")
    return observed.present()


@pytest.mark.behaviour(
    "node/soft-eviction-grace",
    default="1.32",
    introduced="1.22",
    covers="AllowOverwriteTerminationGracePeriodSeconds",
    **OWN_NODE,
    breaking=True,
    remedy="Raise the terminationGracePeriodSeconds of pods that counted on the node's evictionMaxPodGracePeriod.",
    docs=DOCS,
    seconds=35,
)
def test_soft_eviction_grace(node, namespace, observed):
    """Past a soft threshold, an evicted pod MUST get its own grace period, if that is below the node's maximum.

    Before 1.22 it got that too: the kubelet stopped it a second time, with the pod's own period.
    """
    config = {
        "evictionSoft": HALF,
        "evictionSoftGracePeriod": dict.fromkeys(HALF, "1s"),  # with 0 it would count as a hard one
        "evictionMaxPodGracePeriod": 600,
    }
    if (seconds := seconds_of_grace(node, namespace, config, grace=9)) == LONG:
        return observed.absent("it gets the node's maximum")
    assert seconds >= 3, "it got no grace period"
    return observed.present(f"it outlived SIGTERM by {seconds} s, of 9")


@pytest.mark.behaviour(
    "node/image-inodes-eviction",
    default="1.30",
    **OWN_NODE,
    breaking=True,
    remedy="On nodes that keep images on a file system of their own, keep 5% of its inodes free, or set evictionHard.",
    docs=DOCS,
    seconds=15,
)
def test_image_inodes_eviction(cluster, node, observed):
    """With evictionHard unset, a node MUST report DiskPressure with under 5% of its image disk's inodes free."""
    node.mount_tmpfs(runtime := "/var/lib/containerd", "size=64m,nr_inodes=4000")
    assert not has_condition(node.start({"evictionHard": None}), "DiskPressure")
    thresholds = node.settings()["evictionHard"]
    if set(thresholds) == {"memory.available", "nodefs.available", "nodefs.inodesFree", "imagefs.available"}:
        return observed.absent("there is no such threshold among the defaults")
    assert thresholds["imagefs.inodesFree"] == "5%"
    folder = node.machine.path(runtime)
    for number in range(os.statvfs(folder).f_ffree - 100):
        (folder / f"ballast-{number}").touch()
    cluster.wait_condition("Node", node.name, "DiskPressure")
    return observed.present()
