import pytest

from kubematrix.testing import dig

from ..tables import NEVER_SEEN
from . import kubelet
from .pod_level import MIB

OVERRUN = "yes $(printf %04095d 0) | head -n 512; trap exit TERM; sleep 86400 & wait"
"""2 MiB of log, which counts even where the containers' own files lie on another disk."""


@pytest.mark.behaviour(
    "node/sidecar-storage-limit",
    default="1.37",
    needs="node",
    follows="node",
    breaking=True,
    remedy="Raise the ephemeral-storage limit of any sidecar whose files and logs outgrow it.",
    docs="https://kubernetes.io/docs/concepts/configuration/manage-resources-containers/",
    unverified=NEVER_SEEN,
    seconds=30,
)
def test_sidecar_storage_limit(cluster, namespace, observed):
    """A pod MUST be evicted when a sidecar outgrows its own ephemeral-storage limit, though the pod's total holds."""
    node = kubelet.first_node(cluster)

    def pod(name, writer):
        def container(name):
            limits = {"limits": {"ephemeral-storage": "1Mi" if name == writer else "100Mi"}}
            alone = namespace.pod(
                name, OVERRUN if name == writer else None, container={"name": name, "resources": limits}
            )
            return alone["spec"]["containers"][0]

        sidecar = container("sidecar") | {"restartPolicy": "Always"}
        return namespace.pod(name, containers=[container("main")], initContainers=[sidecar], nodeName=node)

    def eviction(name):
        """A pod that ends well on SIGTERM may keep no trace of it in its status."""
        return next((event["message"] for event in namespace.events(name) if event["reason"] == "Evicted"), "")

    def sidecar_log_size():
        pods = dig(kubelet.ask(cluster, node, "stats/summary").body, "pods", [])
        containers = dig([one for one in pods if one["podRef"]["uid"] == uid], "[0].containers", [])
        return dig([one for one in containers if one["name"] == "sidecar"], "[0].logs.usedBytes", 0)

    subject = pod("subject", "sidecar")
    if namespace.try_create(subject, dry_run=True).dropped("spec.initContainers[0].restartPolicy"):
        return observed.absent("a pod can have no sidecars")
    uid = namespace.create(subject)["metadata"]["uid"]
    namespace.until(
        "the kubelet to see the overrun", lambda: eviction("subject") or sidecar_log_size() > MIB, judged=False
    )
    if not eviction("subject"):
        namespace.create(pod("control", "main"))
        assert "main" in namespace.until("the control to be evicted", lambda: eviction("control"))
        # One round may evict both, and ends each pod before it turns to the next.
        namespace.wait_ended("control")
        namespace.start(namespace.pod("later", nodeName=node))
    if not (message := eviction("subject")):
        assert namespace.get("Pod", "subject")["status"]["phase"] == "Running"
        return observed.absent("it runs on, while a later pod is evicted for its main container")
    assert "sidecar" in message and "1Mi" in message, message
    return observed.present()
