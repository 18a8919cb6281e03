import secrets
import shlex

import pytest

from kubematrix.testing import dig, has_condition, scaled

from .workloads import controller

SECONDS = 60
TIERS = {"back": ("Deployment", 6371), "front": ("ReplicationController", 8471)}
"""The kind of each, and its Service's port."""
STORE = '[ -z "$QUERY_STRING" ] || echo "$QUERY_STRING" >/tmp/stored; cat /tmp/stored 2>/dev/null || echo nothing'


def request(tier, query):
    """A command. With a query it stores that, and in any case it prints what is stored."""
    return f'timeout {scaled(4):.0f} wget -qO- "http://{tier}:{TIERS[tier][1]}/cgi-bin/value?{query}" 2>&1'


def serving(answer):
    program = shlex.quote(f"#!/bin/sh\nprintf 'Content-Type: text/plain\\r\\n\\r\\n'\n{answer}")
    install = f"mkdir /tmp/cgi-bin; printf '%s\\n' {program} >/tmp/cgi-bin/value; chmod +x /tmp/cgi-bin/value"
    return f"{install}; httpd -p 8080 -h /tmp; trap exit TERM; sleep 86400 & wait"


def check_value(namespace):
    namespace.ready_pod("ReplicationController", "front")
    # From the back, so that no pod has to reach itself through a Service.
    back, value = namespace.ready_pod("Deployment", "back"), secrets.token_hex(6)

    def through_front(query, wanted, what):
        namespace.until(
            f"the front to return {wanted!r} from the back, {what}",
            lambda: namespace.exec(back, request("front", query)).stdout.strip(),
            lambda answer: answer == wanted,
            seconds=SECONDS,
        )

    through_front("", "nothing", "before anything is stored")
    through_front(value, value, "as it is stored")
    through_front("", value, "afterwards")
    stored = namespace.exec(back, ["cat", "/tmp/stored"])
    assert stored.stdout.strip() == value, f"the back should hold {value}, but: {stored}"


@pytest.mark.behaviour(
    "core/kubectl-application",
    needs=["binaries", "controllers", "node"],
    uses=(
        "kubectl",
        "dns",
        "services",
        "pod-network",
        "kubelet-api",
        "workload-controllers",
        "endpoint-controllers",
        "garbage-collector",
        "scheduler",
    ),
    docs="https://kubernetes.io/docs/reference/kubectl/",
    seconds=15,
)
def test_kubectl_application(namespace, kubectl, observed):
    """Two tiers that kubectl creates and exposes MUST return through the front what was stored in the back.

    Their Services have the ports that were asked for, and the value is missing before it is written. scale moves the
    number of pods both ways, and delete leaves nothing.
    """
    answers = {"back": STORE, "front": request("back", "$QUERY_STRING")}
    tiers = [
        controller(namespace, kind, namespace.pod(name, serving(answers[name]))) for name, (kind, _) in TIERS.items()
    ]
    kubectl("create", objects=tiers)
    for name, (kind, port) in TIERS.items():
        kubectl("expose", f"{kind}/{name}", f"--port={port}", "--target-port=8080")
        spec = namespace.get("Service", name)["spec"]
        found = spec.get("selector"), [(one["port"], one["targetPort"]) for one in spec["ports"]]
        wanted = {"app": name}, [(port, 8080)]
        assert found == wanted, f"the Service {name} should have the selector and ports {wanted}, but has {found}"
    check_value(namespace)

    def readiness():
        pods = namespace.list("Pod", labels={"app": "front"})
        return [has_condition(pod, "Ready") for pod in pods if not dig(pod, "metadata.deletionTimestamp")]

    for count in (2, 1):
        kubectl("scale", "replicationcontroller/front", f"--replicas={count}")
        replicas = dig(namespace.get("ReplicationController", "front"), "spec.replicas")
        assert replicas == count, f"kubectl scale should set {count} replicas, but there are {replicas}"
        what = f"the front to have {count} pods, all ready"
        namespace.until(what, readiness, lambda found, count=count: found == [True] * count, seconds=SECONDS)

    made = [(kind, name) for name, (workload, _) in TIERS.items() for kind in (workload, "Service")]
    kubectl("delete", *(f"{kind}/{name}" for kind, name in made))
    left = [(kind, name) for kind, name in made if namespace.find(kind, name)]
    assert not left, f"kubectl delete should leave nothing, but left {left}"
    namespace.until(
        "no pod to be left after kubectl delete",
        lambda: [pod["metadata"]["name"] for pod in namespace.list("Pod")],
        lambda pods: not pods,
        seconds=SECONDS,
    )
    return observed.present()
