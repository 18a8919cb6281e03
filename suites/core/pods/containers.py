"""Pods with several containers, and what their status says."""

import time

from kubematrix.testing import ClusterError, NotRun, WaitExpired, dig, scaled

from ...workloads.reported import instant

IDLE = "trap exit TERM; sleep 86400 & wait"
LEVEL = "pod-security.kubernetes.io/enforce"
_NO_IMAGE = ("ErrImagePull", "ImagePullBackOff", "ErrImageNeverPull", "InvalidImageName")
_LISTS = ("initContainerStatuses", "containerStatuses", "ephemeralContainerStatuses")


def container(namespace, name, script=None, **fields):
    """A `restricted` container, for a pod's `containers`. A field that is None is left out."""
    return namespace.pod(name, script, container=fields | {"name": name})["spec"]["containers"][0]


def statuses(pod):
    """By the container's name."""
    return {status["name"]: status for kind in _LISTS for status in dig(pod, f"status.{kind}", [])}


def status_of(pod, name="main"):
    return statuses(pod).get(name, {})


def has_run(status):
    return bool(status.get("containerID") or status.get("restartCount") or dig(status, "state.running"))


def is_held(status, saying):
    """Whether the kubelet can't make the container, and gives a reason with these words."""
    waiting = dig(status, "state.waiting", {})
    return waiting.get("reason") == "CreateContainerConfigError" and saying in waiting.get("message", "")


def assert_same_containers(before, after):
    for name, status in statuses(before).items():
        now = status_of(after, name)
        same = now.get("containerID") == status["containerID"] and not now.get("restartCount")
        assert same and dig(now, "state.running"), f"the container {name} should have kept running, but is {now}"


def seconds_between(earlier, later):
    return (instant(later) - instant(earlier)).total_seconds()


def wait_pod(namespace, name, done, what, seconds=60):
    """As `namespace.wait`, but an image that can't be pulled is no verdict."""
    return namespace.wait("Pod", name, lambda pod: done(_with_image(pod)), what, seconds=seconds)


def watch_pod(namespace, since, what, seconds=60):
    """Each change of a pod after the state `since`, as the event's type and the pod. It fails at the deadline."""
    name, pod, deadline = since["metadata"]["name"], since, time.monotonic() + scaled(seconds)
    while (left := deadline - time.monotonic()) > 0:  # a server may end a watch early
        params = {"fieldSelector": f"metadata.name={name}", "resourceVersion": pod["metadata"]["resourceVersion"]}
        for event in namespace.api.watch(namespace.path("Pod"), params=params, seconds=int(left) + 1):
            assert event["type"] != "ERROR", f"the watch of the pod {name} broke off: {event['object']}"
            pod = _with_image(event["object"])
            yield event["type"], pod
    raise WaitExpired(f"watched {scaled(seconds):g} s for Pod {name} {what}. Last seen: {pod.get('status')}")


def require_no_default_resources(pod):
    if given := dig(pod, "metadata.annotations", {}).get("kubernetes.io/limit-ranger"):
        raise NotRun(f"needs a container without resources, but a LimitRange of the cluster's gives them: {given}")


def _with_image(pod):
    for status in statuses(pod).values():
        if dig(status, "state.waiting.reason") in _NO_IMAGE:
            raise ClusterError(f"the cluster can't pull {status['image']}. Name another busybox with --k8s-image.")
    return pod
