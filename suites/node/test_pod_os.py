import pytest

from .kubelet import first_node


@pytest.mark.behaviour(
    "node/pod-os",
    gate="IdentifyPodOS",
    alpha="1.23",
    default="1.24",
    stable="1.25",
    wants_node=True,
    docs="https://kep.k8s.io/2802",
    seconds=4,
)
def test_pod_os(cluster, namespace, observed):
    """A pod whose os.name is windows MUST be refused with Linux's settings, and be rejected by a Linux kubelet."""

    def pod(system, **spec):
        only_linux = {"runAsUser": None, "seccompProfile": None}
        plain = {"securityContext": only_linux, "container": {"securityContext": None}} if system == "windows" else {}
        return namespace.pod(system, "true", os={"name": system}, **plain, **spec)

    mixed = namespace.try_create(namespace.pod("mixed", os={"name": "windows"}), dry_run=True)
    if mixed.dropped("spec.os"):
        return observed.absent("the field was silently dropped")
    assert mixed.refused("spec.securityContext.runAsUser", "windows"), mixed
    observed.present_so_far("node")

    node = first_node(cluster)
    for system in ("linux", "windows"):
        namespace.create(pod(system, nodeName=node))
    namespace.output_of("linux")
    status = namespace.wait_ended("windows")["status"]
    if status["phase"] == "Succeeded":
        return observed.absent("the API server keeps the field, but the kubelet runs the pod")
    assert (status["phase"], status.get("reason")) == ("Failed", "PodOSNotSupported")
    return observed.present()
