import pytest

from kubematrix.testing import dig

from ..samples import pod, send


@pytest.mark.behaviour(
    "node/apparmor-annotation-not-copied",
    default="1.34",
    introduced="1.30",
    breaking=True,
    remedy="Have policies and scanners read the field, and not the annotation.",
    docs="https://kep.k8s.io/24",
)
def test_apparmor_annotation_not_copied(cluster, namespace, observed):
    """A pod's AppArmor profile MUST NOT be copied into the old annotation."""
    _, reply = send(namespace, pod(securityContext={"appArmorProfile": {"type": "RuntimeDefault"}}), "a")
    annotations = dig(reply.require(), "metadata.annotations", {})
    if annotations.get("container.apparmor.security.beta.kubernetes.io/main") == "runtime/default":
        return observed.absent("each container gets the annotation")
    assert not (reply.dropped("spec.securityContext.appArmorProfile") and cluster.version.at_least("1.30"))
    assert not any("apparmor" in key for key in annotations)
    return observed.present()
